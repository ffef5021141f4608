steadyhand_library(host_system PUBLIC base host_channel process)
