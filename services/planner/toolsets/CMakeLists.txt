steadyhand_library(planner_toolsets PUBLIC session PRIVATE planner_json keys)
