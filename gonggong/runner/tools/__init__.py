"""The bot's tools. `client` and `mcp_server` run in an agent's processes, and import only the standard library."""
