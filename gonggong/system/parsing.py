"""JSON from outside, checked once so that nothing further in meets text that cannot be stored."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from gonggong.system.errors import Refusal

MAX_BODY = 1024 * 1024
MAX_DEPTH = 16
# DRF checks each item of a list before its length, at some 3 KB of memory for a bad one and a query for an id.
MAX_LIST, MAX_VALUES = 5_000, 25_000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_object(raw: bytes | str) -> dict[str, Any]:
    try:
        value = json.loads(raw)
    except RecursionError:
        raise Refusal(400, "json_too_deep", limit=MAX_DEPTH) from None
    except ValueError:
        raise Refusal(400, "invalid_json") from None
    _check(value)
    if not isinstance(value, dict):
        raise Refusal(400, "invalid_json")
    return value


def _check(document: Any) -> None:
    waiting, count = [(document, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        if isinstance(value, str) and UNSTORABLE.search(value):
            raise Refusal(400, "invalid_text")
        if isinstance(value, dict | list):
            if depth == MAX_DEPTH:
                raise Refusal(400, "json_too_deep", limit=MAX_DEPTH)
            count += len(value)
            if count > MAX_VALUES or (isinstance(value, list) and len(value) > MAX_LIST):
                raise Refusal(400, "json_too_many_values", limit=MAX_VALUES, in_a_list=MAX_LIST)
            waiting += ((item, depth + 1) for item in ([*value, *value.values()] if isinstance(value, dict) else value))


def content_length(request: Request) -> int:
    return int(request.META.get("CONTENT_LENGTH") or 0)


class ObjectParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        if parser_context and content_length(parser_context["request"]) > MAX_BODY:
            raise Refusal(413, "body_too_large", limit=MAX_BODY)
        return parse_object(stream.read(MAX_BODY))
