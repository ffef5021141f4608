steadyhand_library(planner_api PUBLIC auth planner_dispatch stubs PRIVATE planner_toolsets rpc)
