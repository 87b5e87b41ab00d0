"""Who serves models, and the cleaning of keys, addresses and model names as people paste them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from gonggong.protocol.base import Problem, ProviderInfo

# OpenAI's Chat Completions and Responses, Anthropic's Messages, and Google's own.
Api = Literal["chat", "responses", "messages", "gemini"]

_KEY = re.compile(r"[\w.:+/=~|!@#$%^&*-]{0,4096}", re.ASCII)
_MODEL = re.compile(r"[\w@][\w.:/@+\[\]-]{0,199}")
_ADDRESS = re.compile(r"(?P<origin>https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)(?P<path>/[\w./%~:@+-]*)?", re.I)
_NEARBY = re.compile(r"(localhost|[\d.]+|\[[0-9a-f:]+\])(:|/|$)", re.I)
_ENDPOINT = re.compile(r"/(chat/completions|responses|messages|models)$")
_VERSION = re.compile(r"/v1(beta)?$")


@dataclass(frozen=True)
class Provider:
    name: str
    label: str
    addresses: dict[Api, str]  # best first; empty where the person gives the address
    model: str = ""

    def info(self) -> ProviderInfo:
        address = next(iter(self.addresses.values()))
        return ProviderInfo(name=self.name, label=self.label, base_url=address, model=self.model)

    def api_among(self, apis: Sequence[Api]) -> Api | None:
        return next((api for api in self.addresses if api in apis), None)


def _dashscope(host: str) -> dict[Api, str]:
    return {"chat": f"https://{host}/compatible-mode/v1", "messages": f"https://{host}/apps/anthropic"}


_DEEPSEEK = "https://api.deepseek.com"
_OPENAI = "https://api.openai.com/v1"
PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "deepseek",
            "DeepSeek",
            {"chat": _DEEPSEEK, "responses": _DEEPSEEK, "messages": f"{_DEEPSEEK}/anthropic"},
            "deepseek-v4-pro",
        ),
        Provider("qwen", "Qwen (DashScope, mainland China)", _dashscope("dashscope.aliyuncs.com"), "qwen3.7-plus"),
        Provider(
            "qwen-intl", "Qwen (DashScope, international)", _dashscope("dashscope-intl.aliyuncs.com"), "qwen3.7-plus"
        ),
        Provider("anthropic", "Anthropic", {"messages": "https://api.anthropic.com"}, "claude-sonnet-5-5"),
        Provider("openai", "OpenAI", {"responses": _OPENAI, "chat": _OPENAI}, "gpt-6.1-sol"),
        Provider("gemini", "Gemini", {"gemini": "https://generativelanguage.googleapis.com"}, "gemini-3.8-flash"),
        Provider("openai-compatible", "OpenAI-compatible", {"chat": ""}),
        Provider("responses-compatible", "OpenAI-compatible (Responses API)", {"responses": ""}),
        Provider("anthropic-compatible", "Anthropic-compatible", {"messages": ""}),
    )
}


@dataclass(frozen=True)
class Account:
    """How one agent reaches its model."""

    provider: Provider
    api: Api
    base_url: str
    model: str
    key: str = field(repr=False)  # empty for a server that wants none

    @property
    def token(self) -> str:
        """Agents refuse to start without a key, even for a server that wants none."""
        return self.key or "none"


def offered(apis: Sequence[Api]) -> list[str]:
    return [name for name, provider in PROVIDERS.items() if provider.api_among(apis)]


def account(apis: Sequence[Api], provider: str, key: str, base_url: str, model: str) -> Account:
    """Check what a person gave for an agent that speaks `apis`, and fill in the provider's defaults."""
    known = PROVIDERS.get(provider.strip().lower())
    if known is None or (api := known.api_among(apis)) is None:
        raise Problem("provider_unknown", providers=", ".join(offered(apis)))
    if not (address := _address(known, api, _tidy(base_url))):
        raise Problem("provider_address")
    if not (model := model_name(model) or known.model):
        raise Problem("provider_model")
    key = re.sub(r"^bearer\s+", "", _tidy(key), flags=re.I)
    if not _KEY.fullmatch(key) or (not key and address == known.addresses[api]):
        raise Problem("provider_key")
    return Account(known, api, address, model, key)


def model_name(text: str) -> str:
    """A name ends up in agents' arguments and in settings that expand `{file:...}`, so it is kept plain."""
    if (name := _tidy(text)) and not _MODEL.fullmatch(name):
        raise Problem("provider_model")
    return name


def _tidy(text: str) -> str:
    """Undo what copying adds: full-width forms, invisible characters, spaces and quotes."""
    visible = (character for character in text if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", "".join(visible)).strip().strip("\"'`“”‘’").strip()


def _address(provider: Provider, api: Api, text: str) -> str:
    if not text:
        return provider.addresses[api]
    if "://" not in text:
        text = ("http://" if _NEARBY.match(text) else "https://") + text
    if not (parts := _ADDRESS.fullmatch(text)):
        raise Problem("provider_address")
    path = (parts["path"] or "").rstrip("/")
    address = parts["origin"].lower() + _ENDPOINT.sub("", path)
    unversioned = _VERSION.sub("", address)
    if unversioned in (_VERSION.sub("", own) for own in provider.addresses.values()):
        return provider.addresses[api]  # whichever of its addresses was pasted, this agent needs this one
    if api in ("messages", "gemini"):
        return unversioned  # their clients add the version
    return address if path else f"{address}/v1"
