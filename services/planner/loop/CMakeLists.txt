# Pure: nothing here does I/O or reads a clock.
steadyhand_library(planner_loop PUBLIC planner_models PRIVATE planner_toolsets)
