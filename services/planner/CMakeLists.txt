steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
steadyhand_program(steadyhand-planner planner_api  planner_dispatch planner_scaling
  planner_webhooks config metrics rpc tuning)
