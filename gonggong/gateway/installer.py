"""Installs gonggong from your own server, binds this computer to it, and starts the machine.

This is what the command under "Bind a machine" fetches and runs. It uses the standard library alone, and no syntax
that would keep an old Python from getting as far as looking for a newer one.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

OLDEST = (3, 11)


def find_python() -> str:
    if sys.version_info >= OLDEST:
        return sys.executable
    for minor in range(OLDEST[1], OLDEST[1] + 10):
        found = shutil.which(f"python3.{minor}")
        if found:
            return found
    sys.exit("gonggong needs Python 3.11 or newer. Get it from https://www.python.org, then paste the command again.")


def fetch_wheel(url: str, code: str, folder: str) -> Path:
    request = urllib.request.Request(url + "/api/v1/machine/wheel")
    request.add_unredirected_header("Authorization", "Bearer " + code)
    try:
        with urllib.request.urlopen(request, timeout=120) as response:
            wheel = Path(folder, Path(response.headers.get_filename()).name)
            wheel.write_bytes(response.read())
    except urllib.error.HTTPError as error:
        ours = error.headers.get_content_type() == "application/json"
        sys.exit(json.load(error)["message"] if ours else f"{url} answered {error}.")
    except OSError as error:
        sys.exit(f"Cannot download gonggong from {url}: {error}")
    return wheel


def install(python: str, wheel: Path, home: Path) -> Path:
    """Returns the `gonggong` program. Its dependencies come from whichever index pip is set up to use."""
    upgrading = (home / "bin/gonggong").exists()
    if subprocess.call([python, "-m", "venv", str(home)]):
        sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv first.")
    pip = [str(home / "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    # pip would otherwise keep an older build that has the same version number.
    replaced = not upgrading or not subprocess.call([*pip, "--force-reinstall", "--no-deps", str(wheel)])
    if not replaced or subprocess.call([*pip, str(wheel)]):
        sys.exit("pip could not install gonggong. Check the network and pip's index, then paste the command again.")
    # Compiles what a machine needs. Doing that itself, it would hold 6 MiB more for as long as it ran.
    subprocess.call([str(home / "bin/python"), "-I", "-c", "import gonggong.machine.process"])
    return home / "bin/gonggong"


def main() -> None:
    parser = argparse.ArgumentParser(prog="gonggong's installer")
    parser.add_argument("url")
    parser.add_argument("code")
    parser.add_argument("--data")
    parser.add_argument("--allow-http", action="store_true")
    given = parser.parse_args()
    if os.name != "posix":
        sys.exit("A machine needs Linux or macOS. On Windows, paste the command into WSL.")
    here = re.match(r"http://(localhost|127\.[\d.]+|\[::1])(:\d+)?$", given.url)
    if not (given.url.startswith("https://") or here or given.allow_http):
        sys.exit("That address is plain HTTP. Use an https one, or add --allow-http if you trust the network.")
    python = find_python()
    if not shutil.which("git"):
        sys.exit("gonggong needs git. Install it from your package manager or https://git-scm.com, then try again.")

    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "gonggong-program")
    with tempfile.TemporaryDirectory() as folder:
        wheel = fetch_wheel(given.url, given.code, folder)
        print(f"Installing gonggong in {home}. This takes a minute or two...", flush=True)
        program = install(python, wheel, home)
    shortcut = Path.home() / ".local/bin/gonggong"
    with contextlib.suppress(OSError):  # such as another gonggong that is there already
        shortcut.parent.mkdir(parents=True, exist_ok=True)
        shortcut.symlink_to(program)

    data = ["--data", given.data] if given.data else []
    allowed = ["--allow-http"] if given.allow_http else []
    if subprocess.call([str(program), "machine", "bind", given.url, given.code, *data, *allowed]):
        sys.exit(1)
    os.execv(program, [str(program), "machine", "start", *data])


if __name__ == "__main__":
    main()
