"""The bot's tools as a stdio MCP server, which passes each call to the runner.

One lives beside every warm agent. Importing the `mcp` package would cost each a second of CPU and 60 MB, for the few
methods below.
"""

import itertools
import json
import sys
import threading
from typing import Any

from gonggong.runner.tools.client import LIST_TOOLS, ask_runner

NAME = "gonggong"
COMMAND = [sys.executable, "-I", "-m", "gonggong.runner.tools.mcp_server"]
# Those with a handshake. A newer client falls back on it when `server/discover` is not found.
_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

Json = dict[str, Any]

_writing = threading.Lock()
_wanted: set[str] = set()  # the calls under way that have not been cancelled, by their ids as JSON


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
    return _error(-32601, "Method not found")


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}


def _call(request: object, params: Json) -> None:
    """In a thread of its own, since it may wait for a person."""
    key, ticks = json.dumps(request), itertools.count(1)
    meta = params.get("_meta")
    token = meta.get("progressToken") if isinstance(meta, dict) else None

    def still_wanted() -> bool:
        if key in _wanted and token is not None:  # progress holds off the timeout of some clients
            _write(method="notifications/progress", params={"progressToken": token, "progress": next(ticks)})
        return key in _wanted

    answer = ask_runner(str(params.get("name")), params.get("arguments") or {}, still_wanted)
    if key in _wanted:
        _wanted.discard(key)
        _write(id=request, result={"content": [{"type": "text", "text": answer["text"]}], "isError": not answer["ok"]})


def _write(**message: Any) -> None:
    with _writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _obey(line: bytes) -> None:
    try:
        message = json.loads(line)
    except ValueError:
        _write(id=None, **_error(-32700, "Parse error"))
        return
    if not isinstance(message, dict) or not isinstance(params := message.get("params") or {}, dict):
        _write(id=message.get("id") if isinstance(message, dict) else None, **_error(-32600, "Invalid request"))
    elif message.get("method") == "notifications/cancelled":
        _wanted.discard(json.dumps(params.get("requestId")))
    elif "id" in message and message.get("method") == "tools/call":
        _wanted.add(json.dumps(message["id"]))
        threading.Thread(target=_call, args=(message["id"], params), daemon=True).start()
    elif message.keys() >= {"id", "method"}:
        _write(id=message["id"], **_outcome(message["method"], params))


def main() -> None:
    for line in sys.stdin.buffer:
        if line.strip():
            _obey(line)


if __name__ == "__main__":
    main()
