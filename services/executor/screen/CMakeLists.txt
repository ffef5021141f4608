steadyhand_library(screen PUBLIC desktop image session)
target_compile_options(screen PRIVATE -O3)
