find_package(ZLIB REQUIRED)
steadyhand_program(simulated-executors rpc session tuning ZLIB::ZLIB)
# It shares the cores with what it measures, so it is built as the product is.
target_compile_options(simulated-executors PRIVATE -O1)
