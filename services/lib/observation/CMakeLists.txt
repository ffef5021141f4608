steadyhand_library(observation PUBLIC image policy session PRIVATE process)
target_compile_options(observation PRIVATE -O2)
