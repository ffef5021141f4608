steadyhand_library(likeness PUBLIC observation)
target_compile_options(likeness PRIVATE -O2)
