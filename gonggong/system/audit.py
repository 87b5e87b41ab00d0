"""Who decided or changed what, and when."""

from typing import Any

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


def actions() -> list[str]:
    return [code.removeprefix("audited_") for code in catalogue() if code.startswith("audited_")]
