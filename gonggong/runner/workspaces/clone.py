"""Runs `git clone` without prompts, with progress, and with failures that a person can read."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from subprocess import Popen
from typing import cast

from git import Git

from gonggong.protocol.base import Problem
from gonggong.runner.clipping import scrub
from gonggong.runner.processes import Mark

SILENCE_SECONDS = 300.0
_TAIL_BYTES = 4000
_ENV = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Where each of git's phases starts and ends in the whole.
_PHASES = {"Receiving objects": (0, 80), "Resolving deltas": (80, 90), "Updating files": (90, 99)}
_PROGRESS = re.compile(rf"({'|'.join(_PHASES)}): +(\d+)%")
_CHATTER = re.compile(r"Cloning into|(remote: )?(\w+ (objects|deltas|files):|Total \d)")
_FAILURES = {
    "clone_host_unknown": "Host key verification failed",
    "clone_auth": r"Authentication failed|could not read (Username|Password)|Permission denied \(|error: 40[13]",
    "clone_unreachable": "Could not resolve|(Failed|unable|Couldn't) to connect|Connection refused|timed out"
    "|unreachable|No route to host|unable to look up",
    "clone_not_found": "not found|not be found|does not exist|not appear to be a git repository|not exported",
}


async def clone(source: str, target: Path, mark: Mark, progress: Callable[[int], None]) -> None:
    """When this fails or is cancelled, git's processes are gone and `target` is the caller's to remove."""
    # A session of its own leaves ssh no terminal to ask on. --no-local shares no files with a local source.
    command = ["git", "clone", "--progress", "--no-local", "--", source, str(target)]
    handle = Git().execute(command, as_process=True, with_stdout=False, env=_ENV | mark.env, start_new_session=True)
    git = cast(Popen[bytes], handle.proc)
    try:
        mark.stamp(git.pid)
        words = await _follow(git.stderr, progress)
        if await asyncio.to_thread(git.wait):
            code = next((code for code, sign in _FAILURES.items() if re.search(sign, words)), "clone_failed")
            raise Problem(code, detail=words)
    except BaseException:
        await asyncio.to_thread(mark.reap)
        raise


async def _follow(stderr: object, progress: Callable[[int], None]) -> str:
    """Reads to the end, and returns git's last words other than progress."""
    reader = asyncio.StreamReader()
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), stderr)
    tail = b""
    try:
        while True:
            async with asyncio.timeout(SILENCE_SECONDS):
                chunk = await reader.read(_TAIL_BYTES)
            tail = (tail + chunk)[-_TAIL_BYTES:]
            text = tail.decode(errors="replace")
            if not chunk:
                lines = text.splitlines()[len(tail) == _TAIL_BYTES :]
                return scrub("\n".join(line for line in lines if line and not _CHATTER.match(line)))
            for phase, percent in _PROGRESS.findall(text)[-1:]:
                start, end = _PHASES[phase]
                progress(start + (end - start) * min(int(percent), 100) // 100)
    except TimeoutError as error:
        raise Problem("clone_stalled", seconds=f"{SILENCE_SECONDS:g}") from error
    finally:
        pipe.close()
