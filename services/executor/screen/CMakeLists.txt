steadyhand_library(screen PUBLIC desktop image session PRIVATE observation)
target_compile_options(screen PRIVATE -O3)
