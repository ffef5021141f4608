steadyhand_library(workstation PUBLIC lease host_client PRIVATE browser computer observation process vnc x11)
