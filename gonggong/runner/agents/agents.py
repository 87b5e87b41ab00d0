"""One view of the catalogue, machine.toml and what is installed."""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from gonggong.protocol.base import AgentInfo, Problem, Reason
from gonggong.protocol.calls import SetUpAgent
from gonggong.protocol.reports import Inventory
from gonggong.runner.agents import environment, providers
from gonggong.runner.agents.catalogue import CATALOGUE, Listing
from gonggong.runner.agents.installer import Installer
from gonggong.runner.agents.launch import Launch
from gonggong.runner.agents.machine_file import Entry, MachineFile
from gonggong.runner.agents.recipes import Wish

SHELL = "shell"
_SHELL_LABEL = "Shell (no AI: runs your message as a command)"
_ANYTHING = Reason(code="unasked_anything")
_SHELL_COMMAND = [sys.executable, "-I", "-m", "gonggong.runner.shell_agent"]


class Agents:
    def __init__(self, data: Path, changed: Callable[[], None]) -> None:
        self._data = data.absolute()
        self._changed = changed
        self._file = MachineFile(self._data / "machine.toml")
        self._installer = Installer(self._data / "agents")
        self._installs: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, Reason] = {}

    def inventory(self) -> Inventory:
        entries, problem = self._entries()
        agents = [self._listed_info(listing, entries.get(name, Entry())) for name, listing in CATALOGUE.items()]
        agents += [self._custom_info(name, entry) for name, entry in entries.items() if not _is_ours(name)]
        label = entries.get(SHELL, Entry()).label or _SHELL_LABEL
        agents.append(AgentInfo(name=SHELL, label=label, source="builtin", state="installed"))
        known = [provider.info() for provider in providers.PROVIDERS.values()]
        return Inventory(agents=agents, providers=known, problem=problem)

    def install(self, name: str) -> None:
        listing = _listing(name)
        if name in self._installs or self._installer.command(listing):
            return
        if obstacle := self._installer.obstacle(listing):
            raise obstacle
        self._failures.pop(name, None)
        self._installs[name] = asyncio.create_task(self._install(listing))

    async def installed(self, name: str) -> None:
        """Wait for a running install, and raise its failure. Giving up the wait leaves it running."""
        if task := self._installs.get(name):
            await asyncio.wait([task])
            if failure := self._failures.get(name):
                raise Problem(failure.code, **failure.params)

    def set_up(self, call: SetUpAgent) -> None:
        apis = _listing(call.agent).apis
        self._file.save(call.agent, providers.account(apis, call.provider, call.key, call.base_url, call.model))

    async def launch(self, name: str, model: str) -> Launch:
        await self.installed(name)
        entries = self._entries()[0] if name == SHELL else self._file.entries()
        entry = entries.get(name, Entry())
        if listing := CATALOGUE.get(name):
            return self._listed_launch(listing, entry, model)
        env = environment.for_agent() | entry.env
        if name == SHELL:
            return Launch(entry.label or _SHELL_LABEL, self._own_command(name, entry) or _SHELL_COMMAND, env)
        if name not in entries:
            raise Problem("agent_unknown", agent=name)
        command, by_turn = self._own_command(name, entry), entry.usage == "turn"
        return Launch(
            entry.label or name,
            command,
            env,
            entry.mode or "",
            model.strip(),
            counts_turns=by_turn,
            resume=entry.resume,
        )

    async def close(self) -> None:
        for task in (tasks := list(self._installs.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _entries(self) -> tuple[dict[str, Entry], Reason | None]:
        try:
            return self._file.entries(), None
        except Problem as problem:
            return {}, problem.reason

    async def _install(self, listing: Listing) -> None:
        try:
            await self._installer.install(listing)
        except Problem as problem:
            self._failures[listing.name] = problem.reason
        finally:
            del self._installs[listing.name]
        self._changed()

    def _own_command(self, name: str, entry: Entry) -> list[str]:
        """The command in machine.toml, if any. A relative path starts there, never in the workspace."""
        if not entry.command:
            return []
        program, *arguments = entry.command
        place = str(self._data / os.path.expanduser(program)) if os.sep in program else program  # noqa: PTH111
        if found := shutil.which(place, path=entry.env.get("PATH")):
            return [str(Path(found).absolute()), *arguments]
        raise Problem("agent_command_missing", agent=name, program=program.split()[0])

    def _command(self, listing: Listing) -> list[str] | None:
        if ours := self._installer.command(listing):
            return ours
        found = shutil.which(listing.program)
        return [str(Path(found).absolute())] if found else None

    def _custom_info(self, name: str, entry: Entry) -> AgentInfo:
        info = AgentInfo(name=name, label=entry.label or name, source="custom", state="installed", unasked=_ANYTHING)
        try:
            self._own_command(name, entry)
        except Problem as problem:
            return info.model_copy(update={"state": "missing", "problem": problem.reason})
        return info

    def _listed_info(self, listing: Listing, entry: Entry) -> AgentInfo:
        name, account, env = listing.name, entry.account, _environment(listing, entry)
        obstacle = self._installer.obstacle(listing)
        if entry.command:
            problem = self._custom_info(name, entry).problem
            present, pinned = problem is None, False
        else:
            present = self._command(listing) is not None
            pinned = not present or self._installer.command(listing) is not None
            problem = None if present and pinned else self._failures.get(name)
            problem = problem or (obstacle.reason if obstacle and not present else None)
        return AgentInfo(
            name=name,
            label=entry.label or listing.label,
            source="catalogue",
            state="installing" if name in self._installs else "installed" if present else "missing",
            version=listing.version if pinned else "",
            installable=not entry.command and obstacle is None,
            signed_in=bool(account) or any(key in env for key in listing.keys) or _logged_in(listing, env),
            providers=providers.offered(listing.apis),
            provider=account.provider.name if account else "",
            model=account.model if account else "",
            unasked=_ANYTHING if entry.command or entry.mode not in (None, listing.mode) else listing.unasked,
            problem=problem,
        )

    def _listed_launch(self, listing: Listing, entry: Entry, model: str) -> Launch:
        name, account, env = listing.name, entry.account, _environment(listing, entry)
        if not (command := self._own_command(name, entry) or self._command(listing)):
            if failure := self._failures.get(name):
                raise Problem(failure.code, **failure.params)
            raise Problem("agent_missing", agent=listing.label, name=name)
        model = providers.model_name(model) or (account.model if account else "")
        home = self._data / "agent-homes" / name
        recipe = listing.recipe(Wish(account, model, home, env, lambda: _logged_in(listing, env)))
        for path, content in recipe.files.items():
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content)
        env |= {"NO_BROWSER": "1"} | {variable: value for variable, value in recipe.env.items() if value} | entry.env
        mode = listing.mode if entry.mode is None else entry.mode
        command = command if entry.command else command + recipe.arguments
        knows_tools = recipe.knows_tools and not entry.env.keys() & recipe.env.keys()
        return Launch(
            entry.label or listing.label,
            command,
            env,
            mode,
            recipe.model,
            knows_tools,
            resume=entry.resume or listing.resume,
        )


def _is_ours(name: str) -> bool:
    return name in CATALOGUE or name == SHELL


def _listing(name: str) -> Listing:
    if name not in CATALOGUE:
        raise Problem("agent_not_in_catalogue", agent=name, known=", ".join(CATALOGUE))
    return CATALOGUE[name]


def _environment(listing: Listing, entry: Entry) -> dict[str, str]:
    """An agent that was set up here has no use for the user's own keys."""
    own = () if entry.account else listing.keys + listing.variables
    return environment.for_agent() | environment.inherited(own) | entry.env


def _logged_in(listing: Listing, env: dict[str, str]) -> bool:
    return any(login.found(env) for login in listing.logins)
