"""How each catalogue agent is told its model and key, to ask permission, and not to call home.

An agent that was set up here gets a settings folder of its own. The user's would redirect our key or allow actions
unasked, and we never write to it.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from gonggong.protocol.base import Problem
from gonggong.runner.agents.providers import Account
from gonggong.runner.tools import mcp_server, mcp_stdio
from gonggong.runner.tools.client import SEAT_VARIABLE, SOCKET_VARIABLE

# A call of our tools may wait for a person, and the server decides for how long. ACP cannot set a tool's timeout, so
# agents that would give up sooner are also told of our MCP server in their own settings.
_TOOL_SECONDS = 7 * 24 * 3600
_OUR_TOOLS = {"command": mcp_server.COMMAND[0], "args": mcp_server.COMMAND[1:]}


@dataclass(frozen=True)
class Wish:
    account: Account | None  # None: the agent uses its own login or key variable
    model: str
    home: Path  # for the agent's settings and conversations
    variables: dict[str, str] = field(repr=False)  # the environment so far
    logged_in: Callable[[], bool]


@dataclass
class Recipe:
    arguments: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    files: dict[Path, str] = field(default_factory=dict)  # written when missing
    model: str = ""  # to be chosen through the session as well
    knows_tools: bool = False


def claude(wish: Wish) -> Recipe:
    env = {
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # updates, telemetry and error reports
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_MAX_RETRIES": "3",  # by default it retries a wrong key for minutes
        "ANTHROPIC_MODEL": wish.model,
        "BASH_MAX_TIMEOUT_MS": "3600000",  # so that it can wait for `gonggong bot ask`
        "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",  # a request does not say where an earlier `cd` has led
    }
    if not (account := wish.account):
        return Recipe(env=env)
    env |= {"CLAUDE_CONFIG_DIR": str(wish.home), "ANTHROPIC_BASE_URL": account.base_url}
    env["ANTHROPIC_API_KEY"] = account.token
    if account.provider.name != "anthropic":
        # Some servers read only the bearer token, and none has the Claude models that side tasks would ask for.
        env["ANTHROPIC_AUTH_TOKEN"] = account.token
        env |= {f"ANTHROPIC_DEFAULT_{size}_MODEL": wish.model for size in ("OPUS", "SONNET", "HAIKU")}
    return Recipe(env=env, files={wish.home / "settings.json": "{}\n"})


_CODEX_DEFAULTS: dict[str, Any] = {
    "check_for_update_on_startup": False,
    "analytics": {"enabled": False},
    "feedback": {"enabled": False},
    "allow_login_shell": False,  # a login shell would replace PATH
    "features": {
        "unbounded_connection_retries": False,  # it would try a wrong address for ever
        "default_mode_request_user_input": True,  # it would ask questions only while planning
    },
    "suppress_unstable_features_warning": True,
}
# These fetch from OpenAI before any conversation begins, so only a file can turn them off.
_CODEX_OFFLINE = {"features": dict.fromkeys(("plugins", "apps", "remote_plugin", "api_key_model_discovery"), False)}


def codex(wish: Wish) -> Recipe:
    recipe = Recipe(env={"INITIAL_AGENT_MODE": "read-only"}, knows_tools=True)
    tools = _OUR_TOOLS | {"env_vars": [SOCKET_VARIABLE, SEAT_VARIABLE], "tool_timeout_sec": _TOOL_SECONDS}
    config = _CODEX_DEFAULTS | {"mcp_servers": {mcp_stdio.NAME: tools}}
    if wish.model:
        config["model"] = wish.model
    address = variable = ""
    if account := wish.account:
        address, variable = account.base_url, "OPENAI_API_KEY"
        recipe.env |= {"CODEX_HOME": str(wish.home), variable: account.token}
        recipe.files[wish.home / "config.toml"] = tomlkit.dumps(_CODEX_DEFAULTS | _CODEX_OFFLINE)
        if account.provider.name != "openai":
            config["web_search"] = "disabled"  # a tool that runs on OpenAI's side
    elif not wish.logged_in():
        # Codex takes a key variable only by storing it as the user's login, unless a provider names it.
        address = wish.variables.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
        variable = next((name for name in ("CODEX_API_KEY", "OPENAI_API_KEY") if name in wish.variables), "")
    if variable:
        provider = {"name": "gonggong", "base_url": address, "wire_api": "responses", "env_key": variable}
        retries = {"request_max_retries": 1, "stream_max_retries": 4}  # they multiply
        config |= {"model_provider": "gonggong", "model_providers": {"gonggong": provider | retries}}
        recipe.env["MODEL_PROVIDER"] = "gonggong"
    recipe.env["CODEX_CONFIG"] = json.dumps(config)
    return recipe


# Under its own name for a provider, OpenCode knows each model's limits and how its reasoning is sent back.
_OPENCODE_PROVIDERS = {
    "deepseek": "deepseek",
    "qwen": "alibaba-cn",
    "qwen-intl": "alibaba",
    "anthropic": "anthropic",
    "openai": "openai",
    "gemini": "google",
}
_OPENCODE_CLIENTS = {
    "chat": ("@ai-sdk/openai-compatible", ""),
    "responses": ("@ai-sdk/openai", ""),
    "messages": ("@ai-sdk/anthropic", "/v1"),
    "gemini": ("@ai-sdk/google", "/v1beta"),
}
_OPENCODE_PERMISSIONS = {
    **dict.fromkeys(("*", "edit", "bash", "read", "glob", "grep", "list", "webfetch"), "ask"),
    **dict.fromkeys(("todowrite", "skill"), "allow"),
    "external_directory": "allow",  # or it asks twice, since each tool then asks for itself
    "task": "deny",  # a subagent's requests for permission never reach us, so it would wait for ever
}


def opencode(wish: Wish) -> Recipe:
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "LSP_DOWNLOAD")}
    config: dict[str, Any] = {
        "autoupdate": False,
        "share": "disabled",
        "permission": _OPENCODE_PERMISSIONS,
        "agent": {"build": {"permission": _OPENCODE_PERMISSIONS}},  # this outranks the above in the user's settings
    }
    if account := wish.account:
        name = _OPENCODE_PROVIDERS.get(account.provider.name, "gonggong")
        client, version = _OPENCODE_CLIENTS[account.api]
        # Without a limit it neither reports nor compacts its context.
        model = {"limit": {"context": 128_000, "output": 8192}} if name == "gonggong" else {}
        options = {"baseURL": account.base_url + version, "apiKey": "{env:MODEL_API_KEY}"}
        config["provider"] = {name: {"npm": client, "options": options, "models": {wish.model: model}}}
        config["enabled_providers"] = [name]
        config["model"] = config["small_model"] = f"{name}/{wish.model}"
        env |= {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "DEFAULT_PLUGINS")}
        env["MODEL_API_KEY"] = account.token
    else:
        if not wish.logged_in() and "OPENCODE_API_KEY" not in wish.variables:
            # It would fall back on a free model, and send the workspace to a service that nobody chose.
            config["disabled_providers"] = ["opencode"]
            if not any(name.endswith(("_KEY", "_TOKEN", "_CONFIG", "_CONFIG_DIR")) for name in wish.variables):
                raise Problem("agent_not_set_up", agent="OpenCode", name="opencode")
        if wish.model:
            config["model"] = wish.model
    # A resumed conversation keeps its old model, whatever the settings say.
    arguments = ["acp", "--print-logs", "--log-level", "ERROR"]  # only its log tells that it is waiting out a limit
    return Recipe(arguments, env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}, model=config.get("model", ""))


_GEMINI_QUIET = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}
# Qwen Code began as Gemini CLI and shares its settings. What is added here costs a model call after every turn.
_QWEN_DEFAULTS = _GEMINI_QUIET | {
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
    "ui": {"enableFollowupSuggestions": False},
}
_QWEN_ASKS = {"permissions": {"ask": ["Bash", "Read", "Edit", "WebFetch"]}}  # this outranks any allow rule


def qwen(wish: Wish) -> Recipe:
    defaults = wish.home / "defaults.json"
    tools = json.dumps({mcp_stdio.NAME: _OUR_TOOLS | {"timeout": _TOOL_SECONDS * 1000}})
    recipe = Recipe(
        [
            "--acp",
            "--approval-mode",
            "default",
            "--mcp-config",
            tools,
            *(["--model", wish.model] if wish.model else []),
        ],
        {
            "QWEN_CODE_SYSTEM_DEFAULTS_PATH": str(defaults),
            "QWEN_CODE_DISABLE_PRECONNECT": "1",
            "QWEN_CODE_UNATTENDED_RETRY": "1",  # or it waits out a limit without a word, even in its log
            "QWEN_CODE_NO_RELAUNCH": "1",  # it would start itself a second time, only to change its heap size
        },
        {defaults: json.dumps(_QWEN_DEFAULTS | _QWEN_ASKS)},
    )
    if account := wish.account:
        kind = "openai" if account.api == "chat" else "anthropic"
        values = {"BASE_URL": account.base_url, "API_KEY": account.token, "MODEL": wish.model}
        recipe.arguments += ["--auth-type", kind]
        recipe.env |= {f"{kind.upper()}_{name}": value for name, value in values.items()}
        recipe.env["QWEN_HOME"] = str(wish.home)
    return recipe


# Not its searches, whose requests name no path. It keeps those inside the workspace itself.
_GEMINI_ASKS = ["run_shell_command", "write_file", "replace", "web_fetch", "read_file"]


def gemini(wish: Wish) -> Recipe:
    policy = wish.home / "asking.toml"
    rule = {"toolName": _GEMINI_ASKS, "decision": "ask_user", "priority": 999, "modes": ["default"]}
    recipe = Recipe(
        ["--acp", "--approval-mode", "default", "--admin-policy", str(policy)],
        {"GEMINI_MODEL": wish.model, "GEMINI_TELEMETRY_ENABLED": "false", "GEMINI_CLI_NO_RELAUNCH": "true"},
        {policy: tomlkit.dumps({"rule": [rule]})},
    )
    if account := wish.account:
        settings = _GEMINI_QUIET | {
            "general": _GEMINI_QUIET["general"] | {"maxAttempts": 3},  # ten take minutes
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        recipe.files[wish.home / ".gemini" / "settings.json"] = json.dumps(settings)
        recipe.env |= {
            "GEMINI_CLI_HOME": str(wish.home),
            "GEMINI_API_KEY": account.token,
            "GOOGLE_GEMINI_BASE_URL": account.base_url,
        }
    return recipe
