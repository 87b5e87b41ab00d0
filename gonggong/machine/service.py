"""Starting the machine at login and after a crash: a systemd user unit, or a launchd agent."""

import hashlib
import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gonggong.runner.agents.environment import for_agent

EXIT_UNBOUND = 3  # starting again would not help
RESTART_SECONDS = 10
_OF_THIS_SESSION = {"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "TMPDIR"}


def _name(data: Path) -> str:
    return f"gonggong-machine-{hashlib.sha256(bytes(data)).hexdigest()[:6]}"


def _command(data: Path) -> list[str]:
    return [sys.executable, "-I", "-m", "gonggong", "machine", "start", "--data", str(data)]


def _environment() -> dict[str, str]:
    """A service starts with almost none, and agents need this shell's PATH, proxy and certificates."""
    kept = {name: value for name, value in for_agent().items() if name not in _OF_THIS_SESSION}
    path = os.pathsep.join(folder for folder in kept["PATH"].split(os.pathsep) if folder.startswith("/"))
    return kept | {"HOME": str(Path.home()), "PATH": path}


def _quoted(text: str) -> str:
    """As systemd reads a word, with its specifiers switched off."""
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


@dataclass(frozen=True)
class Service:
    file: Path
    content: bytes
    start: list[list[str]]
    stop: list[str]
    advice: str

    def install(self) -> None:
        """Raises OSError or CalledProcessError."""
        self.uninstall()
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.touch(mode=0o600)  # a proxy's address may hold a password
        self.file.write_bytes(self.content)
        for command in self.start:
            subprocess.run(command, check=True)

    def uninstall(self) -> bool:
        if not self.file.exists():
            return False
        with suppress(FileNotFoundError):  # then nothing can have started it
            subprocess.run(self.stop, capture_output=True)  # which fails if it is not running
        self.file.unlink()
        return True


def systemd_service(data: Path) -> Service:
    unit, control = f"{_name(data)}.service", ["systemctl", "--user"]
    program, *arguments = _command(data)
    lines = [
        *["[Unit]", "Description=gonggong machine", "StartLimitIntervalSec=0", "", "[Service]"],
        f"ExecStart={_quoted(program)} {' '.join(_quoted(word.replace('$', '$$')) for word in arguments)}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in _environment().items()),
        *["Restart=on-failure", f"RestartSec={RESTART_SECONDS}", f"RestartPreventExitStatus={EXIT_UNBOUND}"],
        "KillMode=mixed",  # the machine ends its agents itself, and reports why
        *["", "[Install]", "WantedBy=default.target", ""],
    ]
    return Service(
        file=Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user", unit),
        content=os.fsencode("\n".join(lines)),
        start=[[*control, "daemon-reload"], [*control, "enable", "--now", unit]],
        stop=[*control, "disable", "--now", unit],
        advice=f"Its log: journalctl --user -u {unit}\nTo keep it running after you log out: loginctl enable-linger",
    )


def launchd_service(data: Path) -> Service:
    label, domain, log = _name(data), f"gui/{os.getuid()}", str(data / "machine/log")
    file = Path.home() / f"Library/LaunchAgents/{label}.plist"
    job = {
        "Label": label,
        "ProgramArguments": _command(data),
        "EnvironmentVariables": _environment(),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_SECONDS,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    return Service(
        file=file,
        content=plistlib.dumps(job),
        start=[["launchctl", "bootstrap", domain, str(file)]],
        stop=["launchctl", "bootout", f"{domain}/{label}"],
        advice=f"Its log: {log}",
    )


def service_for(data: Path) -> Service:
    return launchd_service(data) if sys.platform == "darwin" else systemd_service(data)
