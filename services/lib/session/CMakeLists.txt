steadyhand_library(session PUBLIC base messages)
