"""Numbers that an admin can tune. A change applies at once."""

from collections.abc import Mapping
from dataclasses import dataclass

from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.models import ParameterValue

MAX_HANDOFF_DEPTH = 10


@dataclass(frozen=True)
class Parameter:
    name: str
    default: int
    minimum: int
    maximum: int


PARAMETERS = [
    Parameter("messages_per_minute", 120, 1, 100_000),
    Parameter("background_messages", 20, 0, 200),
    Parameter("max_attachment_mb", 50, 1, 50),
    Parameter("max_attachments", 10, 1, 10),
    Parameter("max_handoff_depth", 3, 0, MAX_HANDOFF_DEPTH),
    Parameter("max_chain_runs", 12, 1, 100),
    Parameter("queue_size", 32, 1, 200),
    Parameter("approval_seconds", 1800, 1, 604_800),
    Parameter("question_seconds", 1800, 1, 604_800),
    Parameter("agent_idle_seconds", 600, 1, 86_400),
    Parameter("stall_seconds", 600, 1, 86_400),
    Parameter("command_stall_seconds", 3600, 1, 86_400),
]


def parameters() -> dict[str, int]:
    chosen = dict(ParameterValue.objects.values_list("name", "value"))
    return {parameter.name: chosen.get(parameter.name, parameter.default) for parameter in PARAMETERS}


def set_parameters(values: Mapping[str, int], admin: object) -> None:
    with writing():
        before = parameters()
        for name, value in values.items():
            if value != before[name]:
                ParameterValue.objects.update_or_create(name=name, defaults={"value": value})
                audit("parameter_changed", admin, name=name, before=before[name], after=value)
