"""What the OpenAPI schema says of every operation, beyond its serializers."""

from typing import Any

from drf_spectacular import openapi

ERROR = {
    "type": "object",
    "required": ["code", "message", "details"],
    "properties": {
        "code": {"type": "string", "description": "Stable."},
        "message": {"type": "string", "description": "A sentence in the caller's language."},
        "details": {"type": "object", "additionalProperties": {}},
    },
}
OPENINGS = {"read": "A limited token may call this.", "write": "A limited token may call this, unless it only reads."}


class AutoSchema(openapi.AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        return OPENINGS.get(getattr(self.view, "limited_tokens", {}).get(self.method, ""), "")


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Any call can be refused, or meet a machine that is away, a database that is down or a full disk."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    result["components"]["schemas"]["Error"] = ERROR
    result["components"]["responses"] = {"Error": {"description": "Not done.", "content": content}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"] |= {status: {"$ref": "#/components/responses/Error"} for status in ("4XX", "5XX")}
    return result
