steadyhand_library(planner_toolsets PUBLIC planner_models PRIVATE json planner_schema keys policy
  secrets)
