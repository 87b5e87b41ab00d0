"""Numbers that an admin can tune. A change applies at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.models import ParameterOverride, ParameterValue

MAX_HANDOFF_DEPTH = 10
Topic = Literal["messages", "runs", "waiting", "retention"]


@dataclass(frozen=True)
class Parameter:
    name: str
    default: int
    minimum: int
    maximum: int
    topic: Topic = "waiting"
    per_group: bool = False  # a group's admin may override it


PARAMETERS = [
    Parameter("messages_per_minute", 120, 1, 100_000, "messages"),
    Parameter("background_messages", 20, 0, 200, "runs", per_group=True),
    Parameter("max_attachment_mb", 50, 1, 50, "messages"),
    Parameter("max_attachments", 10, 1, 10, "messages"),
    Parameter("max_handoff_depth", 3, 0, MAX_HANDOFF_DEPTH, "runs", per_group=True),
    Parameter("max_chain_runs", 12, 1, 100, "runs", per_group=True),
    Parameter("queue_size", 32, 1, 200, "runs", per_group=True),
    Parameter("approval_seconds", 1800, 1, 604_800, "waiting", per_group=True),
    Parameter("question_seconds", 1800, 1, 604_800, "waiting", per_group=True),
    Parameter("offline_wait_seconds", 86_400, 1, 2_592_000, "waiting"),
    Parameter("machine_lost_seconds", 21_600, 1, 2_592_000, "waiting"),
    Parameter("agent_idle_seconds", 600, 1, 86_400, "waiting"),
    Parameter("stall_seconds", 600, 1, 86_400, "waiting"),
    Parameter("command_stall_seconds", 3600, 1, 86_400, "waiting"),
    Parameter("limit_backoff_seconds", 60, 1, 3600, "waiting"),
    Parameter("max_pauses", 10, 0, 100, "waiting"),
    Parameter("message_days", 0, 0, 3650, "retention"),
    Parameter("run_detail_days", 0, 0, 3650, "retention"),
    Parameter("audit_days", 0, 0, 3650, "retention"),
    Parameter("kept_events", 10_000, 10, 10_000_000, "retention"),
]
DEFAULTS = {parameter.name: parameter.default for parameter in PARAMETERS}


def parameters(group_id: str | None = None) -> dict[str, int]:
    """As they apply in that group."""
    chosen = dict(ParameterValue.objects.values_list("name", "value"))
    if group_id:
        chosen |= {name: value for name, value in overrides(group_id).items() if value is not None}
    return {name: chosen.get(name, default) for name, default in DEFAULTS.items()}


def overrides(group_id: str) -> dict[str, int | None]:
    """None where the group follows the system."""
    chosen = dict(ParameterOverride.objects.filter(group=group_id).values_list("name", "value"))
    return {parameter.name: chosen.get(parameter.name) for parameter in PARAMETERS if parameter.per_group}


def set_parameters(values: Mapping[str, int], admin: object) -> None:
    """One that is set to its default keeps no row, and so follows the defaults of later versions."""
    with writing():
        before = parameters()
        for name, value in values.items():
            if value != before[name]:
                ParameterValue.objects.filter(name=name).delete()
                if value != DEFAULTS[name]:
                    ParameterValue.objects.create(name=name, value=value)
                audit("parameter_changed", admin, name=name, before=before[name], after=value)


def set_overrides(group: Any, values: Mapping[str, int | None], admin: object) -> None:
    """The caller holds the group's lock."""
    chosen, before = overrides(group.id), parameters(group.id)
    for name, value in values.items():
        if value != chosen[name]:
            ParameterOverride.objects.filter(group=group.id, name=name).delete()
            if value is not None:
                ParameterOverride.objects.create(group=group.id, name=name, value=value)
            action = "parameter_inherited" if value is None else "parameter_overridden"
            audit(action, admin, group, name=name, before=before[name], after=parameters(group.id)[name])
