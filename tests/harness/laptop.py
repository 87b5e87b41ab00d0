"""A real `gonggong machine` process, with a scratch HOME and an empty environment.

with Laptop(tmp_path, owner) as laptop:
    owner.add_bot(group, "dev", machine=laptop.id)
    laptop.cable.cut()
"""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tests.harness.server import Server
from tests.harness.waiting import eventually


class Cable:
    """The network between a machine and its server: a TCP relay that can fail."""

    def __init__(self, url):
        self.target = url
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.ends, self.whole = set(), True
        self.flowing = threading.Event()
        self.flowing.set()
        self.lose = set()  # of "up" and "down": what is sent that way vanishes, and neither side is told
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                try:
                    if not self.whole:
                        raise ConnectionRefusedError
                    far = socket.create_connection(("127.0.0.1", urlsplit(self.target).port))
                except OSError:
                    near.close()
                    continue
                self.ends |= {near, far}
                threading.Thread(target=self._relay, args=(near, far), daemon=True).start()

    def _relay(self, near, far):
        with near, far:
            (up := threading.Thread(target=self._pass, args=(near, far, "up"), daemon=True)).start()
            self._pass(far, near, "down")
            up.join()
            self.ends -= {near, far}

    def _pass(self, source, target, way):
        with suppress(OSError):
            while data := source.recv(65536):
                self.flowing.wait()
                if way not in self.lose:
                    target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self.whole = False
        for end in self.ends.copy():
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """What is sent waits, and arrives once it is mended."""
        self.flowing.clear()

    def mend(self):
        self.lose, self.whole = set(), True
        self.flowing.set()

    def close(self):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class Laptop:
    """Its machine.toml starts with the agent `mock`."""

    add_mock_agent, prompts, times_prompted = Server.add_mock_agent, Server.prompts, Server.times_prompted
    begin_in_terminal = Server.begin_in_terminal

    def __init__(self, folder, owner):
        self.folder, self.owner = Path(folder, "laptop"), owner
        self.data, self.home, self.log = self.folder / "data", self.folder / "home", self.folder / "machine.log"
        path = os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath])
        self.env = {"PATH": path, "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.cable = Cable(owner.url)
        self.id = self.process = None
        self.home.mkdir(parents=True)
        self.data.mkdir()
        self.add_mock_agent("mock")

    def _command(self, *words):
        return [sys.executable, "-m", "gonggong", "machine", *words, "--data", str(self.data)]

    def cli(self, *words, **env):
        """The exit code and output of `gonggong machine ...`."""
        ended = subprocess.run(self._command(*words), env=self.env | env, cwd=self.home, capture_output=True, text=True)
        return ended.returncode, ended.stdout + ended.stderr

    def bind(self):
        code = self.owner.post("/machine-codes")
        failed, said = self.cli("bind", self.cable.url, code["code"])
        assert not failed, said
        self.id = self.owner.get(f"/machine-codes/{code['id']}")["machine"]["id"]
        return self

    def seen(self):
        return self.owner.get(f"/machines/{self.id}")

    def unsent(self):
        """The reports that wait on its disk."""
        with closing(sqlite3.connect(self.data / "machine/reports.sqlite3", timeout=60)) as journal:
            return [body for (body,) in journal.execute("SELECT body FROM reports")]

    def launch(self):
        with self.log.open("a") as log:
            quiet = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(self._command("start"), env=self.env, cwd=self.home, **quiet)

    def start(self):
        self.launch()

        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return (seen := self.seen())["online"] and seen["agents"]

        eventually(ready, timeout=120)
        return self

    def stop(self, sig=signal.SIGTERM):
        self.process.send_signal(sig)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def __enter__(self):
        return self.bind().start()

    def __exit__(self, *error):
        self.stop()
        self.cable.close()
        print(log := self.log.read_text())  # pytest shows it when a test fails
        assert "Traceback" not in log
