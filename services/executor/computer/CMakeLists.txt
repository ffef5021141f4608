steadyhand_library(computer PUBLIC session desktop PRIVATE input screen staleness)
