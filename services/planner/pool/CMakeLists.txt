steadyhand_library(planner_pool PUBLIC session PRIVATE rpc)
