"""Who decided or changed what, and when."""

from collections.abc import Collection, Iterator
from typing import Any

from gonggong.system.language import say
from gonggong.system.models import AuditEntry
from gonggong.system.wording import catalogue

MAX_VALUE = 4000  # characters


def audit(action: str, actor: Any, group: Any = None, /, **params: object) -> None:
    """Call it in the transaction that makes the change. `actor` is a person, or None for the system."""
    AuditEntry.objects.create(
        action=action,
        actor=actor.id if actor else "",
        actor_name=actor.username if actor else "",
        group=group.id if group else "",
        group_name=group.name if group else "",
        params={name: str(value)[:MAX_VALUE] for name, value in params.items()},
    )


def list_changes(before: Collection[Any], after: Collection[Any]) -> Iterator[tuple[str, Any]]:
    """A list is recorded item by item, so that an entry shows what changed."""
    yield from (("removed", item) for item in before if item not in after)
    yield from (("added", item) for item in after if item not in before)


def sentence(entry: AuditEntry) -> str:
    """In the reader's language. A `kind` may have a sentence of its own, and a stored code its own words."""
    params = {name: _worded(f"audit_term_{name}_{value}", value) for name, value in entry.params.items()}
    if "platform" in params:
        params["platform"] = _worded(f"platform_{params['platform']}", params["platform"])
    if entry.action.startswith("parameter_"):
        params["name"] = _worded(f"{params['name']}_label", params["name"])
    code = f"audit_{entry.action}"
    of_kind = f"{code}_{params.get('kind')}"
    return say(of_kind if of_kind in catalogue() else code, **params)


def _worded(code: str, otherwise: str) -> str:
    return say(code) if code in catalogue() else otherwise


def actions() -> list[str]:
    return [code.removeprefix("audited_") for code in catalogue() if code.startswith("audited_")]
