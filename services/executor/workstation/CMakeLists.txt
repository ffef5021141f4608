steadyhand_library(workstation PUBLIC lease host_client PRIVATE computer vnc x11)
