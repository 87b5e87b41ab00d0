"""Django's backend, but it takes any text, and replaces a connection that the server has closed."""

import json
import re
import select
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    """One character stands for one, so that offsets into a streamed reply still hold."""
    match value:
        case str():
            return UNSTORABLE.sub("\ufffd", value)
        case list() | tuple():
            return [storable(item) for item in value]
        case dict():
            return {storable(key): storable(item) for key, item in value.items()}
    return value


class TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(storable(obj))


class Operations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        return Jsonb(storable(value), dumps=lambda data: json.dumps(data, cls=encoder))


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = Operations

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, TextDumper)
        return connection

    def ensure_connection(self) -> None:
        """Django checks only between requests, and most of our threads serve none."""
        if self.connection is not None and self.autocommit and not self.in_atomic_block and self._hung_up():
            self.close()
        super().ensure_connection()

    def _hung_up(self) -> bool:
        """An idle connection has something to read only when the server has said goodbye. This costs no round trip."""
        if self.connection.closed:
            return True
        socket = select.poll()
        socket.register(self.connection.fileno(), select.POLLIN)
        return bool(socket.poll(0)) and not self.is_usable()
