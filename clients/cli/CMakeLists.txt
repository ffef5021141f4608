steadyhand_library(cli PUBLIC local_stack rpc session PRIVATE auth config keys local_postgres)
steadyhand_embed(cli demo_script.yaml steadyhand::cli DemoScript)
steadyhand_embed(cli demo_session.yaml steadyhand::cli DemoSession)

add_subdirectory(commands)
add_subdirectory(evidence)
add_subdirectory(mcp)
add_subdirectory(records)
steadyhand_program(steadyhand cli_commands)
