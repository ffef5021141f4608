steadyhand_library(process PUBLIC base)
