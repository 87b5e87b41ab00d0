"""The ACP library's JSON-RPC, which is all that we use of it."""

import sys
from importlib.util import find_spec, module_from_spec

# The package's `__init__` defines a model for every message, at a cost of half a second and 17 MiB. It is not run.
if _spec := find_spec("acp"):
    sys.modules.setdefault("acp", module_from_spec(_spec))

from acp.connection import Connection, MethodHandler
from acp.exceptions import RequestError
from acp.meta import PROTOCOL_VERSION

__all__ = ["PROTOCOL_VERSION", "Connection", "MethodHandler", "RequestError"]
