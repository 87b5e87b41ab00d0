"""`gonggong mcp`: the API as tools for an outside agent. It runs anywhere, without Django."""
