steadyhand_library(auth PUBLIC base messages PRIVATE session stubs)
