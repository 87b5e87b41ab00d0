"""Reading and writing what platforms speak."""

from typing import Annotated, Any
from urllib.parse import quote

import httpx
from pydantic import BeforeValidator, model_validator

from gonggong.protocol.base import Model


def _as_text(value: Any) -> Any:
    """Ids come as bare 64-bit numbers or as strings, and a phone may cut an emoji in half."""
    if isinstance(value, int):
        return str(value or "")
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]


class Wire(Model):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


def json_in(response: httpx.Response) -> dict[str, Any]:
    """Empty for a gateway's own error page."""
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def path_to(*parts: str) -> str:
    """Ids come from events, so none may lead to another endpoint."""
    return "/" + "/".join(quote(part, safe="") if part.strip(".") else part.replace(".", "%2E") for part in parts)


def utf16_length(text: str) -> int:
    """As the vendors' clients count."""
    return len(text.encode("utf-16-le", errors="replace")) // 2
