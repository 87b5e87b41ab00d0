"""Every error leaves as `{"code", "message", "details"}`."""

import logging
import sys
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.http import Http404, HttpRequest, JsonResponse
from rest_framework import exceptions

from gonggong.protocol.base import Problem
from gonggong.system import disk
from gonggong.system.language import say

logger = logging.getLogger(__name__)


class Refusal(Exception):
    """A request that we decline. Its code is worded in `wording/`, with `details` as the parameters."""

    def __init__(self, status: int, code: str, /, **details: Any) -> None:
        super().__init__(code)
        self.status, self.code, self.details = status, code, details


FRAMEWORK_CODES = {401: "not_signed_in", 403: "forbidden", 405: "method_not_allowed", 415: "json_only"}


def error_response(status: int, code: str, /, **details: Any) -> JsonResponse:
    response = JsonResponse({"code": code, "message": say(code, **details), "details": details}, status=status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if "retry_after" in details:
        response["Retry-After"] = details["retry_after"]
    return response


def handle_exception(error: Exception, context: Any) -> JsonResponse | None:
    match error:
        case Refusal():
            return error_response(error.status, error.code, **error.details)
        case Problem():
            return error_response(400, error.reason.code, **error.reason.params)
        case exceptions.ValidationError():
            fields = _sentences(error.detail)
            summary = " ".join(f"{name}: {sentence}" for name, sentence in list(fields.items())[:3])
            return error_response(400, "invalid", fields=fields, summary=summary)
        case exceptions.APIException():
            return error_response(error.status_code, FRAMEWORK_CODES.get(error.status_code, "bad_request"))
        case Http404():
            return error_response(404, "not_found")
    return _outage(error)


def _outage(error: BaseException | None) -> JsonResponse | None:
    if disk.is_full(error):
        return error_response(507, "disk_full")
    if isinstance(error, OperationalError | InterfaceError) and connection.vendor == "postgresql":
        logger.error("A request could not use the database (%s).", error)
        return error_response(503, "database_unreachable")
    return None


def _sentences(detail: Any, path: str = "") -> dict[str, str]:
    """The first complaint about each field, under a dotted name where fields are nested."""
    if isinstance(detail, dict):
        parts = (_sentences(inner, f"{path}.{name}".lstrip(".")) for name, inner in detail.items())
        return {name: sentence for part in parts for name, sentence in part.items()}
    return {path: str(detail[0] if isinstance(detail, list) else detail)[:300]}


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error_response(400, "bad_request")


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error_response(404, "not_found")


def server_error(request: HttpRequest) -> JsonResponse:
    return _outage(sys.exception()) or error_response(500, "server_error")
