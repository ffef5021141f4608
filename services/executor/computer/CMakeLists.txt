steadyhand_library(computer PUBLIC session desktop PRIVATE input observation screen staleness)
