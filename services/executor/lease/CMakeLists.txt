steadyhand_library(lease PUBLIC base session)
