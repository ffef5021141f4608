steadyhand_library(computer PUBLIC session desktop PRIVATE input likeness observation screen staleness)
