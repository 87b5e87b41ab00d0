"""The agents that we can install and set up. The one that suits most keys comes first."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gonggong.protocol.base import Reason
from gonggong.runner.agents import recipes
from gonggong.runner.agents.providers import Api


@dataclass(frozen=True)
class Login:
    """A file in which an agent keeps a login of its own."""

    variable: str  # moves the folder
    folder: str  # under the home folder
    file: str
    sign: bytes = rb"\w"

    def found(self, env: Mapping[str, str]) -> bool:
        folder = env.get(self.variable) or Path(env.get("HOME", "/"), self.folder)
        try:
            return re.search(self.sign, Path(folder, self.file).read_bytes()) is not None
        except OSError:
            return False


@dataclass(frozen=True, kw_only=True)
class Listing:
    name: str
    label: str
    package: str
    version: str
    program: str
    node: int  # the oldest Node that installs and runs it
    compiled: bool = False  # an install script puts a binary in place of the program, which then needs no Node
    binary: str = ""  # a pattern for its platform package, which npm treats as optional and drops without a word
    mode: str
    resume: tuple[str, ...]  # in a terminal, before a session's id
    unasked: Reason  # what it does without asking us
    apis: tuple[Api, ...]
    recipe: Callable[[recipes.Wish], recipes.Recipe]
    keys: tuple[str, ...]  # variables that sign it in
    variables: tuple[str, ...]  # its other variables
    logins: tuple[Login, ...]


_LISTINGS = (
    Listing(
        name="opencode",
        label="OpenCode",
        package="opencode-ai",
        version="1.19.5",
        program="opencode",
        node=20,
        compiled=True,
        mode="build",
        apis=("chat", "responses", "messages", "gemini"),
        recipe=recipes.opencode,
        resume=("opencode", "--session"),
        unasked=Reason(code="unasked_opencode"),
        keys=("OPENCODE_API_KEY", "DEEPSEEK_API_KEY", "DASHSCOPE_API_KEY", "OPENROUTER_API_KEY"),
        variables=("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
        logins=(
            Login("XDG_DATA_HOME", ".local/share", "opencode/auth.json"),
            Login("XDG_CONFIG_HOME", ".config", "opencode/opencode.json", rb'"provider"'),
            Login("XDG_CONFIG_HOME", ".config", "opencode/opencode.jsonc", rb'"provider"'),
        ),
    ),
    Listing(
        name="claude",
        label="Claude Code",
        package="@agentclientprotocol/claude-agent-acp",
        version="0.101.0",
        program="claude-agent-acp",
        node=22,
        binary="@anthropic-ai/claude-agent-sdk-*",
        mode="default",
        apis=("messages",),
        recipe=recipes.claude,
        resume=("claude", "--resume"),
        unasked=Reason(code="unasked_claude"),
        keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
        variables=("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "CLAUDE_CONFIG_DIR"),
        logins=(
            Login("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json", rb"claudeAiOauth"),
            Login("CLAUDE_CONFIG_DIR", ".claude", "settings.json", rb"ANTHROPIC_(API_KEY|AUTH_TOKEN)|apiKeyHelper"),
            Login("CLAUDE_CONFIG_DIR", "", ".claude.json", rb'"(oauthAccount|primaryApiKey)"'),
        ),
    ),
    Listing(
        name="codex",
        label="Codex",
        package="@agentclientprotocol/codex-acp",
        version="2.13.0",
        program="codex-acp",
        node=20,
        binary="@openai/codex-*",
        mode="read-only",
        apis=("responses",),
        recipe=recipes.codex,
        resume=("codex", "resume"),
        unasked=Reason(code="unasked_codex"),
        keys=("CODEX_API_KEY", "OPENAI_API_KEY"),
        variables=("OPENAI_BASE_URL", "CODEX_HOME"),
        logins=(
            Login("CODEX_HOME", ".codex", "auth.json"),
            Login("CODEX_HOME", ".codex", "config.toml", rb"(?m)^model_provider\s*="),
        ),
    ),
    Listing(
        name="qwen",
        label="Qwen Code",
        package="@qwen-code/qwen-code",
        version="0.24.4",
        program="qwen",
        node=22,
        mode="default",
        apis=("chat", "messages"),
        recipe=recipes.qwen,
        resume=("qwen", "--resume"),
        unasked=Reason(code="unasked_qwen"),
        keys=(),  # a key variable counts only once its settings name it
        variables=("DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY", "QWEN_HOME"),
        logins=(Login("QWEN_HOME", ".qwen", "settings.json", rb'"selectedType"'),),
    ),
    Listing(
        name="gemini",
        label="Gemini CLI",
        package="@google/gemini-cli",
        version="0.72.0",
        program="gemini",
        node=20,
        mode="default",
        apis=("gemini",),
        recipe=recipes.gemini,
        resume=("gemini", "--resume"),
        unasked=Reason(code="unasked_gemini"),
        keys=("GEMINI_API_KEY",),
        variables=(
            *("GEMINI_CLI_HOME", "GEMINI_MODEL", "GOOGLE_GEMINI_BASE_URL"),
            *("GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"),
        ),
        logins=(Login("GEMINI_CLI_HOME", "", ".gemini/settings.json", rb'"selectedType"'),),
    ),
)
CATALOGUE = {listing.name: listing for listing in _LISTINGS}
