steadyhand_library(cli_mcp PUBLIC cli PRIVATE keys json planner_toolsets)
steadyhand_embed(cli_mcp tools.json steadyhand::cli::mcp ToolDeclarations)
