steadyhand_library(staleness PUBLIC desktop screen)
