steadyhand_library(planner_api PUBLIC planner_dispatch stubs PRIVATE rpc)
