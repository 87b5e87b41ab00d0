"""The bot's tools. `client` and `mcp_*` run in an agent's processes, and import only the standard library."""
