"""Installs catalogue agents, and a Node for them, under one folder.

A folder counts only once its marker is there, which is written last.
"""

import asyncio
import functools
import os
import re
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from filelock import AsyncFileLock

from gonggong.protocol.base import Problem
from gonggong.runner.agents import environment
from gonggong.runner.agents.catalogue import Listing
from gonggong.runner.masking import mask

NODE = 22
TIME_LIMIT = 30 * 60

# Runs "$@", and kills its whole process group once our end of its stdin closes, as it does even if we are killed.
_ON_A_LEASH = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'
_NETWORK = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ECONN\w+|ETIMEDOUT|E\w+UNREACH|\w*CERT_\w+|UNABLE_TO_VERIFY\w+|Download error"
)
_NOISE = re.compile(r"npm (warn|notice)|A complete log|^npm (error|ERR!)\s*(at .*)?$", re.I)


class Installer:
    def __init__(self, root: Path) -> None:
        self._root = root

    def command(self, listing: Listing) -> list[str] | None:
        """How to start our copy, if it is whole. Node is named, so that a project's commands keep the user's."""
        folder = self._root / listing.name
        if not _marker(folder, listing.version).exists():
            return None
        return self._command(listing, folder)

    def obstacle(self, listing: Listing) -> Problem | None:
        if self._npm(listing) or shutil.which("micromamba"):
            return None
        return Problem("node_needed", agent=listing.label, version=str(listing.node))

    async def install(self, listing: Listing) -> None:
        try:
            async with asyncio.timeout(TIME_LIMIT):
                if not self._npm(listing):
                    await self._fetch_node()
                await self._fetch_agent(listing)
        except TimeoutError:
            raise Problem("install_timeout", agent=listing.label, minutes=str(TIME_LIMIT // 60)) from None
        except (OSError, subprocess.SubprocessError) as error:
            raise _explain(listing, error) from None

    def _command(self, listing: Listing, folder: Path) -> list[str] | None:
        program = str(folder / "node_modules" / ".bin" / listing.program)
        if listing.compiled:
            return [program]
        return next(([str(node), program] for node in self._nodes(listing)), None)

    def _nodes(self, listing: Listing) -> list[Path]:
        found = shutil.which("node")
        nodes = [Path(found).absolute()] if found and _major(found, Path(found).stat().st_ino) >= listing.node else []
        ours = self._root / "node"
        return [*nodes, ours / "bin" / "node"] if _marker(ours, str(NODE)).exists() else nodes

    def _npm(self, listing: Listing) -> tuple[str, str] | None:
        """npm, and a PATH on which it finds a Node that is new enough."""
        for node in self._nodes(listing):
            path = os.pathsep.join([str(node.parent), *os.get_exec_path()])
            if npm := shutil.which("npm", path=path):
                return npm, path
        return None

    async def _fetch_node(self) -> None:
        async with self._building("node", str(NODE)) as folder:
            if folder:
                downloads = self._root / "node-downloads"
                command = ["micromamba", "create", "--yes", "--root-prefix", str(downloads), "--prefix", str(folder)]
                command += ["--always-copy", "--override-channels", "--channel", "conda-forge", f"nodejs={NODE}"]
                try:
                    await self._run("node", command, environment.for_installer())
                finally:
                    await asyncio.to_thread(shutil.rmtree, downloads, ignore_errors=True)

    async def _fetch_agent(self, listing: Listing) -> None:
        async with self._building(listing.name, listing.version) as folder:
            if not folder:
                return
            if not (tools := self._npm(listing)) or not (program := self._command(listing, folder)):
                raise Problem("node_needed", agent=listing.label, version=str(listing.node))
            npm, path = tools
            folder.mkdir()
            command = [npm, "install", "--prefix", str(folder), "--global=false", "--include=optional", "--bin-links"]
            command += ["--no-audit", "--no-fund", "--no-update-notifier", "--no-color"]
            command += [f"--ignore-scripts={str(not listing.compiled).lower()}", f"{listing.package}@{listing.version}"]
            await self._run(listing.name, command, environment.for_installer() | {"PATH": path})
            if listing.binary and not any((folder / "node_modules").glob(listing.binary)):
                raise Problem("install_incomplete", agent=listing.label)
            await self._run(listing.name, [*program, "--version"], {"PATH": path, "HOME": str(folder)})

    @asynccontextmanager
    async def _building(self, name: str, version: str) -> AsyncIterator[Path | None]:
        """Gives a path to fill, or None when another install got there first."""
        folder = self._root / name
        self._root.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(self._root / f"{name}.lock", run_in_executor=False):
            if _marker(folder, version).exists():
                yield None
                return
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            try:
                yield folder
            except BaseException:
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
                raise
            _marker(folder, version).touch()

    async def _run(self, name: str, command: list[str], env: dict[str, str]) -> None:
        log = self._root / f"{name}.log"
        theirs, ours = os.pipe()
        with os.fdopen(ours, "wb") as leash, os.fdopen(theirs, "rb") as stdin, log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _ON_A_LEASH, "sh", *command),
                stdin=stdin,
                stdout=output,
                stderr=output,
                cwd=self._root,
                env=env,
                start_new_session=True,
            )
            try:
                await process.wait()
            finally:
                leash.close()
                await process.wait()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command, log.read_text("utf-8", "replace"))


def _marker(folder: Path, version: str) -> Path:
    return folder / f"installed-{version}"


@functools.cache
def _major(node: str, inode: int) -> int:
    """The inode is there to tell the cache of an upgrade."""
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        version = subprocess.check_output([node, "--version"], env=environment.for_agent(), text=True, timeout=10)
        return int(version.removeprefix("v").partition(".")[0])
    return 0


def _explain(listing: Listing, error: Exception) -> Problem:
    output = mask(getattr(error, "output", "") or str(error))
    lines = [line.strip() for line in output.splitlines() if line.strip() and not _NOISE.search(line)]
    if re.search("ENOSPC|No space left", output):
        return Problem("install_disk_full", agent=listing.label)
    if cause := _NETWORK.search("\n".join(lines)):
        return Problem("install_network", agent=listing.label, detail=cause[0])
    detail = re.sub(r"npm (error|ERR!) |(?<=://)[^/\s]*@", "", "\n".join(lines[-8:]))
    return Problem("install_failed", agent=listing.label, detail=detail[-600:])
