"""Other people's clients, which check our fakes. Each has an environment to itself, and is driven a line at a time."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".cache"


def sdk_python(name):
    home, pins = CACHE / name, HERE / f"{name}.txt"
    uv = os.environ.get("UV") or shutil.which("uv") or CACHE / "uv/bin/uv"
    with FileLock(CACHE / f"{name}.lock"):
        if not (home / pins.name).exists() or (home / pins.name).read_text() != pins.read_text():
            subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, home], check=True)
            subprocess.run([uv, "pip", "sync", "--quiet", "--python", home, pins], check=True)
            shutil.copy(pins, home)
    return home / "bin/python"


class Sdk:
    def __init__(self, process):
        self.process = process

    @classmethod
    @contextmanager
    def running(cls, name, *arguments):
        """`NAME.py` beside this file, with the packages that `NAME.txt` pins."""
        command = [sdk_python(name), "-I", HERE / f"{name}.py", *arguments]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={}) as process:
            yield cls(process)
            process.kill()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def run(self, *command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        return self.read()
