"""Chooses a session's model and permission mode, by config option or by the older method for each."""

from dataclasses import dataclass
from typing import Any, Literal

from gonggong.protocol.base import Problem
from gonggong.runner.agent_process import AgentProcess
from gonggong.runner.wire import Json, objects_at, text_at

Setting = Literal["mode", "model"]


@dataclass(frozen=True)
class Offer:
    """What a session said about one setting."""

    option: str  # the config option's id; empty where the agent has only the older method
    values: list[str]
    current: str

    @classmethod
    def read(cls, setting: Setting, session: Any) -> "Offer":
        for option in objects_at(session, "configOptions"):
            if setting in (option.get("category"), option.get("id")):
                entries = objects_at(option, "options")
                entries += [entry for group in entries for entry in objects_at(group, "options")]
                return cls(text_at(option, "id"), _values(entries, "value"), text_at(option, "currentValue"))
        if setting == "mode":
            return cls("", _values(objects_at(session, "modes", "availableModes"), "id"), "")
        return cls("", _values(objects_at(session, "models", "availableModels"), "modelId"), "")


async def choose(agent: AgentProcess, session: str, setting: Setting, offer: Offer, value: str) -> None:
    code = "mode_refused" if setting == "mode" else "model_unknown"
    refusal = agent.problem(code, **{setting: value}, offered=", ".join(offer.values) or "-")
    if offer.values and value not in offer.values:
        raise refusal
    try:
        if offer.option:
            params = {"sessionId": session, "configId": offer.option, "value": value}
            answer = await agent.request("session/set_config_option", params)
        else:
            answer = await agent.request(f"session/set_{setting}", {"sessionId": session, f"{setting}Id": value})
    except Problem as problem:
        if problem.reason.code == "agent_error":
            raise refusal from problem
        raise
    # An agent may answer with a model's full name, but a mode other than ours might not ask permission.
    if setting == "mode" and Offer.read(setting, answer).current not in ("", value):
        raise refusal


def _values(entries: list[Json], field: str) -> list[str]:
    return [value for entry in entries if (value := text_at(entry, field))]
