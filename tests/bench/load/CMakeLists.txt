steadyhand_library(history_load PUBLIC local_postgres planner_journal recorder_store)
# It shares the cores with what it measures, so it is built as the product is.
target_compile_options(history_load PRIVATE -O1)
find_package(CLI11 REQUIRED)
steadyhand_program(history-load history_load CLI11::CLI11)
