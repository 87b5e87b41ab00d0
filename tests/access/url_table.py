"""Prints the server's URL table, as JSON: "METHOD /path" for each call. Run it as a program."""

import json
import re

import django
from django.urls import get_resolver


def calls(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from calls(pattern.url_patterns, path)
            continue
        path = re.sub(r"<(?:\w+:)?(\w+?)(?:_id)?>", r"{\1}", path.removeprefix("/api/v1"))
        view = getattr(pattern.callback, "cls", None)
        methods = [method for method in ("get", "post", "put", "patch", "delete") if hasattr(view, method)]
        yield from (f"{method.upper()} {path}" for method in methods or ["any"])


django.setup()
print(json.dumps(list(calls(get_resolver().url_patterns))))
