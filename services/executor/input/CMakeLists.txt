steadyhand_library(input PUBLIC desktop session)
