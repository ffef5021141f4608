steadyhand_library(host_client PUBLIC base messages PRIVATE host_channel process session)
