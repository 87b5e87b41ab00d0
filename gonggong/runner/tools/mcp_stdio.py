"""MCP's tools over standard input and output.

A server lives beside every warm agent. Importing the `mcp` package would cost each a second of CPU and 60 MB, for the
few methods below.
"""

import itertools
import json
import sys
import threading
from collections.abc import Callable
from typing import Any

NAME = "gonggong"
# Those with a handshake. A newer client falls back on it when `server/discover` is not found.
_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

Json = dict[str, Any]
StillWanted = Callable[[], bool]


class StdioServer:
    """Both functions answer with `ok`, and with `tools` or `text`. A call that waits asks if it is still wanted."""

    def __init__(self, list_tools: Callable[[], Json], call_tool: Callable[[str, Any, StillWanted], Json]) -> None:
        self._list_tools, self._call_tool = list_tools, call_tool
        self._writing = threading.Lock()
        self._wanted: set[str] = set()  # the calls under way that have not been cancelled, by their ids as JSON

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            if line.strip():
                self._obey(line)

    def _obey(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except ValueError:
            self._write(id=None, **_error(-32700, "Parse error"))
            return
        if not isinstance(message, dict) or not isinstance(params := message.get("params") or {}, dict):
            request = message.get("id") if isinstance(message, dict) else None
            self._write(id=request, **_error(-32600, "Invalid request"))
        elif message.get("method") == "notifications/cancelled":
            self._wanted.discard(json.dumps(params.get("requestId")))
        elif "id" in message and message.get("method") == "tools/call":
            self._wanted.add(json.dumps(message["id"]))
            threading.Thread(target=self._call, args=(message["id"], params), daemon=True).start()
        elif message.keys() >= {"id", "method"}:
            self._write(id=message["id"], **self._outcome(message["method"], params))

    def _outcome(self, method: object, params: Json) -> Json:
        match method:
            case "initialize":
                version = params["protocolVersion"] if params.get("protocolVersion") in _VERSIONS else _VERSIONS[-1]
                about = {"name": NAME, "version": "1"}
                return {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
            case "ping":
                return {"result": {}}
            case "tools/list":
                answer = self._list_tools()
                return {"result": {"tools": answer["tools"]}} if answer["ok"] else _error(-32603, answer["text"])
        return _error(-32601, "Method not found")

    def _call(self, request: object, params: Json) -> None:
        """In a thread of its own, since it may wait for a person."""
        key, ticks = json.dumps(request), itertools.count(1)
        meta = params.get("_meta")
        token = meta.get("progressToken") if isinstance(meta, dict) else None

        def still_wanted() -> bool:
            if key in self._wanted and token is not None:  # progress holds off the timeout of some clients
                self._write(method="notifications/progress", params={"progressToken": token, "progress": next(ticks)})
            return key in self._wanted

        answer = self._call_tool(str(params.get("name")), params.get("arguments") or {}, still_wanted)
        if key in self._wanted:
            self._wanted.discard(key)
            content = [{"type": "text", "text": answer["text"]}]
            self._write(id=request, result={"content": content, "isError": not answer["ok"]})

    def _write(self, **message: Any) -> None:
        with self._writing:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
