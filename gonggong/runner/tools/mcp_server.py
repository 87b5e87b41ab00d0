"""The bot's tools as a stdio MCP server, which passes each call to the runner.

One lives beside every warm agent. Importing the `mcp` package would cost each a second of CPU and 60 MB, for the four
methods below.
"""

import json
import sys
from typing import Any

from gonggong.runner.tools.client import LIST_TOOLS, ask_runner

NAME = "gonggong"
# Those with a handshake. A newer client falls back on it when `server/discover` is not found.
_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

Json = dict[str, Any]


def _outcome(method: object, params: Json) -> Json:
    match method:
        case "initialize":
            version = params["protocolVersion"] if params.get("protocolVersion") in _VERSIONS else _VERSIONS[-1]
            about = {"name": NAME, "version": "1"}
            return {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            answer = ask_runner(LIST_TOOLS, {})
            return {"result": {"tools": answer["tools"]}} if answer["ok"] else _error(-32603, answer["text"])
        case "tools/call":
            answer = ask_runner(str(params.get("name")), params.get("arguments") or {})
            return {"result": {"content": [{"type": "text", "text": answer["text"]}], "isError": not answer["ok"]}}
    return _error(-32601, "Method not found")


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}


def _response(line: bytes) -> Json | None:
    try:
        message = json.loads(line)
    except ValueError:
        return {"id": None, **_error(-32700, "Parse error")}
    if not isinstance(message, dict) or not isinstance(params := message.get("params") or {}, dict):
        return {"id": message.get("id") if isinstance(message, dict) else None, **_error(-32600, "Invalid request")}
    return {"id": message["id"], **_outcome(message["method"], params)} if message.keys() >= {"id", "method"} else None


def main() -> None:
    for line in sys.stdin.buffer:
        if line.strip() and (response := _response(line)):
            print(json.dumps({"jsonrpc": "2.0", **response}), flush=True)


if __name__ == "__main__":
    main()
