steadyhand_library(planner_toolsets PUBLIC planner_models PRIVATE planner_json planner_schema keys policy
  secrets)
