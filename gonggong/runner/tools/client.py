"""The agent's end of the runner's socket: one line of JSON each way."""

import json
import os
import select
import socket
from collections.abc import Callable
from typing import Any

# Neither name holds KEY, TOKEN or SECRET, since some agents keep such variables from their commands.
SOCKET_VARIABLE = "GONGGONG_SOCKET"
SEAT_VARIABLE = "GONGGONG_SEAT"
MAX_REQUEST = 4 * 2**20
LIST_TOOLS = "tools/list"
_PATIENCE_SECONDS = 1.0

_OUTSIDE = "This works only for an agent inside a gonggong run. Mention a bot in the chat, and it can use these tools."
_TOO_LONG = "That is too long to send. Put it in a file in the workspace, and send the file."
_SANDBOXED = (
    "Your sandbox blocks gonggong's socket. Use the tool of the same name on the MCP server `gonggong`, or run this "
    "command alone outside the sandbox, which needs nobody's approval."
)
_GONE = "gonggong's runner did not answer, so this run is over. Do not try again."


def ask_runner(tool: str, arguments: object, still_wanted: Callable[[], bool] = lambda: True) -> dict[str, Any]:
    """The answer has `ok` and `text`. It may wait for a person, and `still_wanted` is called each second."""
    address, seat = os.environ.get(SOCKET_VARIABLE), os.environ.get(SEAT_VARIABLE)
    if not address or not seat:
        return _refusal(_OUTSIDE)
    request = json.dumps({"seat": seat, "tool": tool, "arguments": arguments}).encode()
    if len(request) > MAX_REQUEST:
        return _refusal(_TOO_LONG)
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as answers:
            connection.connect(address)
            connection.sendall(request + b"\n")
            while not select.select([connection], [], [], _PATIENCE_SECONDS)[0]:
                if not still_wanted():
                    return _refusal(_GONE)
            answer: dict[str, Any] = json.loads(answers.readline())
    except PermissionError:
        return _refusal(_SANDBOXED)
    except (OSError, ValueError):
        return _refusal(_GONE)
    return answer


def _refusal(text: str) -> dict[str, Any]:
    return {"ok": False, "text": text}
