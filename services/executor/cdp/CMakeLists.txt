find_library(CIVETWEB civetweb REQUIRED)
steadyhand_library(cdp PUBLIC base planner_json PRIVATE process)
