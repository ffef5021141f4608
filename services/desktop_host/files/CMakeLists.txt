steadyhand_library(host_files PUBLIC base messages PRIVATE host_channel session)
