"""machine.toml: reading it, naming its mistakes, and saving a set-up. No problem quotes a value: it may be a key."""

import difflib
import os
import re
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.items import InlineTable

from gonggong.protocol.base import Problem
from gonggong.runner.agents import providers
from gonggong.runner.agents.catalogue import CATALOGUE
from gonggong.runner.agents.providers import Account
from gonggong.runner.agents.toml_lines import line_of
from gonggong.runner.masking import learn

MAX_BYTES = 64 * 1024
_AGENT_KEYS = ("command", "env", "label", "mode", "resume")
_ACCOUNT_KEYS = ("provider", "key", "base_url", "model")
_NAME = re.compile(r"\w[\w.-]{0,63}")
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_WIDE = re.compile("[“”‘’\u3000-\u3011\uff01-\uff5e\xa0]")
_ASSIGNMENT = re.compile(r"""\b(\w++)["']?[ \t]*+=[ \t]*+["'“‘]?([^\s"'“”‘’]++)(?=["'“”‘’]|\s*?$)""", re.MULTILINE)
_FAULTY_KEY = {"provider_address": "base_url", "provider_model": "model", "provider_key": "key"}


@dataclass(frozen=True)
class Entry:
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    label: str = ""
    mode: str | None = None
    account: Account | None = None
    usage: str = "session"
    resume: tuple[str, ...] = ()


class _Mistake(Exception):
    """A problem whose line is not yet known."""

    def __init__(self, code: str, path: Sequence[str], **params: str) -> None:
        self.code, self.path, self.params = code, path, params


class MachineFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._parsed: tuple[bytes, dict[str, Entry]] = (b"", {})

    def entries(self) -> dict[str, Entry]:
        """The file is read each time, since two quick edits can share a timestamp; it is parsed only when changed."""
        if (raw := self._read()) != self._parsed[0]:
            # A key is a secret also in a comment, or in a file with a mistake.
            learn(_ASSIGNMENT.findall(raw.decode(errors="replace")))
            self._parsed = (raw, self._parse(raw))
            for entry in self._parsed[1].values():
                learn([*entry.env.items(), ("key", entry.account.key if entry.account else "")])
        return self._parsed[1]

    def save(self, name: str, account: Account) -> None:
        try:
            with FileLock(self._path.with_name(".machine.lock")):
                raw = self._read()
                self._parse(raw)
                changed = _with_account(_decode(raw), name, account).encode()
                self._parse(changed)
                self._replace(changed)
        except OSError as error:
            raise self._inaccessible(error) from None

    def _read(self) -> bytes:
        try:
            with self._path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._inaccessible(error) from None

    def _replace(self, content: bytes) -> None:
        target = self._path.resolve()  # it may be a link into someone's dotfiles
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".machine.") as folder:
            draft = Path(folder, target.name)
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)

    def _inaccessible(self, error: OSError) -> Problem:
        return Problem("machine_toml_access", file=str(self._path), detail=error.strerror or "")

    def _parse(self, raw: bytes) -> dict[str, Entry]:
        file = str(self._path)
        if len(raw) > MAX_BYTES:
            raise Problem("machine_toml_size", file=file, limit=str(MAX_BYTES // 1024))
        try:
            text = _decode(raw)
            return _entries(tomllib.loads(text))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Problem("machine_toml_encoding", file=file, line=str(line)) from None
        except tomllib.TOMLDecodeError as error:
            raise _syntax_problem(file, text, str(error)) from None
        except RecursionError:
            line = 1 + max(enumerate(text.split("\n")), key=lambda pair: pair[1].count("[") + pair[1].count("{"))[0]
            raise Problem("machine_toml", file=file, line=str(line), detail="Nested too deeply") from None
        except _Mistake as mistake:
            where = {"file": file, "line": str(line_of(text, mistake.path)), "name": mistake.path[-1][:64]}
            raise Problem(mistake.code, **where, **mistake.params) from None


def _decode(raw: bytes) -> str:
    return raw.decode("utf-8-sig").replace("\r\n", "\n")


def _syntax_problem(file: str, text: str, message: str) -> Problem:
    lines = text.rstrip().split("\n")
    position = _POSITION.search(message)
    number, column = (int(position[1]), int(position[2])) if position and position[1] else (len(lines), 0)
    line = "".join(lines[number - 1 : number])
    # A curly closing quote is noticed only further on, where the string fails to end.
    if wide := _WIDE.match(line, column - 1) or re.search("[“”‘’＂]", line):
        character = f"{wide[0]} (U+{ord(wide[0]):04X})"
        return Problem("machine_toml_punctuation", file=file, line=str(number), character=character)
    return Problem("machine_toml", file=file, line=str(number), detail=_POSITION.sub("", message))


def _entries(document: dict[str, Any]) -> dict[str, Entry]:
    _check_keys(document, (), ("agents",))
    agents = _table(document.get("agents", {}), ("agents",))
    return {name: _entry(name, table) for name, table in agents.items()}


def _entry(name: str, value: Any) -> Entry:
    path = ("agents", name)
    table = _table(value, path)
    if not _NAME.fullmatch(name):
        raise _Mistake("machine_toml_name", path)
    _check_keys(table, path, _AGENT_KEYS + _ACCOUNT_KEYS if name in CATALOGUE else (*_AGENT_KEYS, "usage"))
    for key in table.keys() - {"command", "env", "resume"}:
        _check_text(table[key], (*path, key))
    env = _table(table.get("env", {}), (*path, "env"))
    for variable, text in env.items():
        if not re.fullmatch(r"[^=\s\0]+", variable):
            raise _Mistake("machine_toml_name", (*path, "env", variable))
        _check_text(text, (*path, "env", variable))
    if "resume" in table:
        _check_command(table["resume"], (*path, "resume"))
    if "command" in table:
        _check_command(table["command"], (*path, "command"))
    elif name not in CATALOGUE and name != "shell":
        raise _Mistake("machine_toml_no_command", path, known=", ".join(CATALOGUE))
    if (usage := table.get("usage", "session")) not in ("session", "turn"):
        raise _Mistake("machine_toml_usage", (*path, "usage"))
    account = _account(name, table) if table.keys() & _ACCOUNT_KEYS else None
    resume = tuple(table.get("resume", ()))
    return Entry(table.get("command", []), env, table.get("label", ""), table.get("mode"), account, usage, resume)


def _account(name: str, table: dict[str, str]) -> Account:
    try:
        return providers.account(CATALOGUE[name].apis, *(table.get(key, "") for key in _ACCOUNT_KEYS))
    except Problem as problem:
        key = _FAULTY_KEY.get(problem.reason.code, "provider")
        path = ("agents", name, key) if key in table else ("agents", name)
        raise _Mistake(f"machine_toml_{key}", path, **problem.reason.params) from None


def _table(value: Any, path: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Mistake("machine_toml_table", path)
    return value


def _check_keys(table: dict[str, Any], path: tuple[str, ...], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            if close := difflib.get_close_matches(key.lower(), known, n=1):
                raise _Mistake("machine_toml_misspelt", (*path, key), meant=close[0])
            raise _Mistake("machine_toml_unknown", (*path, key), known=", ".join(known) if path else "[agents.NAME]")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _check_text(value: Any, path: tuple[str, ...]) -> None:
    if not _is_text(value):
        raise _Mistake("machine_toml_text", path)


def _check_command(value: Any, path: tuple[str, ...]) -> None:
    if not isinstance(value, list) or not all(map(_is_text, value)):
        raise _Mistake("machine_toml_command", path)
    if not value or not value[0].strip():
        raise _Mistake("machine_toml_empty_command", path)


def _with_account(text: str, name: str, account: Account) -> str:
    """Defaults are left out of the file, so that they follow the catalogue."""
    provider, address = account.provider, account.base_url
    if address == provider.addresses[account.api]:
        address = ""
    elif account.api in ("chat", "responses") and address.count("/") == 2:
        address += "/chat/completions" if account.api == "chat" else "/responses"  # a bare host would gain /v1
    values = (provider.name, account.key, address, "" if account.model == provider.model else account.model)
    settings = {key: value for key, value in zip(_ACCOUNT_KEYS, values, strict=True) if value}
    document = tomlkit.parse(text)
    agents = document.get("agents", {})
    if name not in agents and not isinstance(agents, InlineTable):
        # Appended as text: tomlkit misplaces a new table among dotted keys.
        return f"{text.rstrip()}\n\n{tomlkit.dumps({'agents': {name: settings}})}".lstrip()
    table = agents.setdefault(name, {})
    for key in (table.keys() & _ACCOUNT_KEYS) - settings.keys():
        del table[key]
    table.update(settings)
    return tomlkit.dumps(document)
