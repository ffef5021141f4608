steadyhand_library(host_channel PUBLIC base process session)
