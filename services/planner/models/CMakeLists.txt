steadyhand_library(planner_models PUBLIC session PRIVATE config)
steadyhand_embed(planner_models ${CMAKE_CURRENT_SOURCE_DIR}/models.yaml steadyhand::planner BuiltInModels)
