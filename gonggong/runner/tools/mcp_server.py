"""The bot's tools as a stdio MCP server, which passes each call to the runner."""

import sys

from gonggong.runner.tools.client import LIST_TOOLS, ask_runner
from gonggong.runner.tools.mcp_stdio import StdioServer

COMMAND = [sys.executable, "-I", "-m", "gonggong.runner.tools.mcp_server"]

if __name__ == "__main__":
    StdioServer(lambda: ask_runner(LIST_TOOLS, {}), ask_runner).serve()
