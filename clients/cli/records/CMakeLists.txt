steadyhand_library(cli_records PUBLIC cli PRIVATE config)
