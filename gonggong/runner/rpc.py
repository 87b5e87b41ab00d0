"""The ACP library's JSON-RPC, which is all that we use of it."""

from pydantic import BaseModel

# Importing it defines a model for every message. Building those too would cost half a second and 11 MiB.
BaseModel.model_config["defer_build"] = True
try:
    from acp import PROTOCOL_VERSION, RequestError
    from acp.connection import Connection, MethodHandler
    from acp.stdio import stdio_streams
finally:
    del BaseModel.model_config["defer_build"]

__all__ = ["PROTOCOL_VERSION", "Connection", "MethodHandler", "RequestError", "stdio_streams"]
