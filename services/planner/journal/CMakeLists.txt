steadyhand_library(planner_journal PUBLIC session PRIVATE rpc)
