steadyhand_library(workstation PUBLIC lease host_client PRIVATE browser computer process vnc x11)
