steadyhand_library(screen PUBLIC desktop image session)
