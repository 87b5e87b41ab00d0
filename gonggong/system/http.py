"""What the API's views share: reading a body, paging a list, the admins' gate, and the pages' policy."""

from collections.abc import Callable
from typing import Any

from django.urls import converters, register_converter
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.permissions import BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.system.db import ID_PATTERN
from gonggong.system.errors import Refusal
from gonggong.system.language import say_reason

MAX_PAGE = 100
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "img-src 'self' data: blob: https: http:",  # a remote image is loaded only once its reader asks
        "media-src 'self' blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)


class IdConverter(converters.StringConverter):
    regex = ID_PATTERN


register_converter(IdConverter, "id")


class Shape(serializers.Serializer[Any]):
    """A body or an answer that is no model."""


def read(shape: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """The checked body. A PATCH may leave out any field."""
    body = shape(data=request.data, partial=request.method == "PATCH")
    body.is_valid(raise_exception=True)
    return dict(body.validated_data)


def read_query(shape: type[Shape], request: Request) -> dict[str, Any]:
    query = shape(data=request.query_params)
    query.is_valid(raise_exception=True)
    return dict(query.validated_data)


class OpenView(APIView):
    """For callers who bring a password or a code. Other sites cannot post here: we read only JSON and allow no CORS."""

    authentication_classes = ()
    permission_classes = ()


class IsAdmin(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.user.is_authenticated and not request.user.is_admin:
            raise Refusal(403, "admin_only")
        return request.user.is_authenticated


def guarded(**by_method: type[BasePermission]) -> Callable[[Any], Any]:
    """A view's `get_permissions` for when some of its methods need more, or less, than being signed in."""
    return lambda view: [by_method.get(view.request.method, IsAuthenticated)()]


class PageQuery(Shape):
    cursor = serializers.RegexField(rf"\A{ID_PATTERN}\Z", required=False)
    limit = serializers.IntegerField(min_value=1, default=50)

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_PAGE)


class Pages(BasePagination):
    """Pages along the one unique field that the query is ordered by, so a late page costs what the first does."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = read_query(PageQuery, request)
        limit = query["limit"]
        (order,) = map(str, queryset.query.order_by)
        field = order.removeprefix("-")
        if cursor := query.get("cursor"):
            try:
                queryset = queryset.filter(**{f"{field}__{'gt' if field == order else 'lt'}": cursor})
            except ValueError:
                raise Refusal(400, "invalid_cursor") from None
        rows = list(queryset[: limit + 1])
        self.next = str(getattr(rows[limit - 1], field)) if len(rows) > limit else None
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": "string", "nullable": True}}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        types = {"cursor": "string", "limit": "integer"}
        return [{"name": name, "in": "query", "schema": {"type": kind}} for name, kind in types.items()]


class ReasonCode(serializers.CharField):
    """The code of a stored `Reason`."""

    def __init__(self, **options: Any) -> None:
        options.update(read_only=True, allow_null=True)
        super().__init__(**options)

    def to_representation(self, value: Any) -> str:
        return str(value["code"])


class ReasonText(ReasonCode):
    """A stored `Reason`, in the reader's language."""

    def to_representation(self, value: Any) -> str:
        return say_reason(value)
