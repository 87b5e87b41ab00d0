"""The most that a server takes in one report. An honest runner clips its reports to well within this."""

from typing import Any

from pydantic import TypeAdapter

from gonggong.protocol.base import MAX_REPLY
from gonggong.protocol.reports import Report, RunReport, Text

MAX_REPORT = 2**20  # bytes of JSON
MAX_ITEMS = 1000
MAX_COUNT = 2**31 - 1
# In characters. What is indexed must be short, and so must what goes out again with every update of a card or seat.
MAX_NAME = 1000
MAX_REPEATED = 200_000
_NAMES = {"run", "key", "kind", "code", "session", "workspace", "name"}
_COUNTS = {"number", "part", "offset"}
_BULKY = {"step", "permission_asked", "questions_asked", "text", "diff"}

_REPORTS: TypeAdapter[Report] = TypeAdapter(Report)


def read_report(text: str) -> Report:
    """Raises ValueError for one that is malformed or beyond a limit."""
    if len(text.encode()) > MAX_REPORT:
        raise ValueError("too long")
    report = _REPORTS.validate_json(text)
    about = report.event if isinstance(report, RunReport) else report
    if about.type not in _BULKY and len(text) > MAX_REPEATED:
        raise ValueError("too long")
    if isinstance(about, Text) and about.offset + len(about.text) > MAX_REPLY:
        raise ValueError("the reply is too long")
    _check("", report.model_dump())
    return report


def _check(field: str, value: Any) -> None:
    match value:
        case dict():
            for name, inner in value.items():
                _check("name", name)
                _check("" if field == "params" else name, inner)
        case list() if len(value) <= MAX_ITEMS:
            for inner in value:
                _check(field, inner)
        case str() if "\0" not in value and (field not in _NAMES or len(value) <= MAX_NAME):
            pass
        case int() if 0 <= value <= MAX_COUNT if field in _COUNTS else abs(value) < 2**63:
            pass
        case float() | None:
            pass
        case _:
            raise ValueError(f"{field} is out of bounds")
