steadyhand_library(lease PUBLIC base policy session)
