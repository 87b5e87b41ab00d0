"""A real `gonggong serve` process, with a scratch HOME and an empty environment.

with Server(tmp_path) as server:
    admin = server.set_up()
    group = admin.create_group()
    admin.add_bot(group, "dev")
    run = admin.finish(admin.ask(group, "@dev [[say hello]]"))
"""

import json
import os
import re
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.harness import migrated, services
from tests.harness.client import PASSWORD, Client
from tests.harness.waiting import eventually

SETUP_TOKEN = "sample-setup-token"
NOWHERE = "unset://platform"  # without a fake, no call to a platform leaves the process
PROGRAM = (sys.executable, "-m", "gonggong")
QUICK_PROGRAM = (sys.executable, "-P", str(Path(__file__).with_name("quick_gonggong.py")))
MOCK_AGENT = Path(__file__).with_name("mock_agent.py")


class Server:
    """`env` adds to its environment. Its machine.toml starts with the agent `mock`.

    With a `head_start`, it finds its database already migrated, and hashes passwords cheaply.

    Under `make test-services` it is a web process and a worker, on a database of their own, started and stopped as one.
    """

    def __init__(self, folder, *, host="127.0.0.1", env=None, program=None, head_start=True):
        self.folder = Path(folder)
        self.data, self.home, self.log = self.folder / "data", self.folder / "home", self.folder / "server.log"
        self.host, self.port, self.head_start = host, 0, head_start
        self.program = program or (QUICK_PROGRAM if head_start else PROGRAM)
        self.process = self.worker = self.admin = self.own_command = None
        self.env = {
            "PATH": os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GONGGONG_SETUP_TOKEN": SETUP_TOKEN,
            **{f"GONGGONG_{platform}_URL": NOWHERE for platform in ("FEISHU", "LARK", "WECHAT", "QQ")},
            "GONGGONG_WEB_SERVER": os.environ.get("TEST_WEB_SERVER", "daphne"),
            **(env or {}),
        }
        if "TEST_POSTGRES_URL" in os.environ and "GONGGONG_DATABASE_URL" not in self.env:
            database = services.new_database(os.environ["TEST_POSTGRES_URL"], os.environ["TEST_POSTGRES_TEMPLATE"])
            self.env["GONGGONG_DATABASE_URL"] = database
            self.env["GONGGONG_REDIS_URL"] = os.environ["TEST_REDIS_URL"]
        self.home.mkdir(parents=True, exist_ok=True)
        self.data.mkdir(exist_ok=True)
        self.add_mock_agent("mock")

    def add_mock_agent(self, name, quirks=""):
        self.sessions = self.folder / "mock-sessions"
        self.sessions.mkdir(exist_ok=True)
        with (self.data / "machine.toml").open("a") as file:
            print(f"\n[agents.{name}]\ncommand = {json.dumps([sys.executable, str(MOCK_AGENT)])}", file=file)
            print('resume = ["mock", "--resume"]', file=file)
            print(f'env = {{ MOCK_AGENT_HOME = "{self.sessions}", MOCK_AGENT_QUIRKS = "{quirks}" }}', file=file)

    def prompts(self):
        """The text blocks of every prompt that a mock agent has had."""
        return [json.loads(line) for file in self.sessions.glob("*.jsonl") for line in file.read_text().splitlines()]

    def begin_in_terminal(self, folder, words):
        """A conversation as the mock agent keeps one. Gives its id."""
        session = os.urandom(8).hex()
        (self.sessions / f"{session}.jsonl").write_text(json.dumps([words]) + "\n")
        (self.sessions / f"{session}.cwd").write_text(str(folder))
        return session

    def times_prompted(self, words):
        return sum(words in blocks[-1] for blocks in self.prompts())

    @property
    def database_url(self):
        return self.env.get("GONGGONG_DATABASE_URL")

    def sql(self, statement, *params):
        """Its rows. Write `%s` for a parameter, and SQL that SQLite and PostgreSQL both take."""
        if self.database_url:
            return services.query(self.database_url, statement, *params)
        plain = [str(param.replace(tzinfo=None)) if isinstance(param, datetime) else param for param in params]
        with closing(sqlite3.connect(self.data / migrated.DATABASE, timeout=60)) as database, database:
            return database.execute(statement.replace("%s", "?"), plain).fetchall()

    def end_pause(self, run):
        self.sql("UPDATE runs_run SET resumes_at = %s WHERE id = %s", datetime.now(UTC), run)

    @property
    def django_env(self):
        """For a program that loads Django on its data."""
        return self.env | {"GONGGONG_DATA": str(self.data), "DJANGO_SETTINGS_MODULE": "gonggong.site.settings"}

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def command(self):
        return self.own_command or [
            *self.program,
            "serve",
            "--host",
            self.host,
            "--port",
            str(self.port),
            "--data",
            str(self.data),
        ]

    def start(self):
        """A restart keeps the port."""
        self.log.write_text("")
        if self.head_start and not (self.database_url or (self.data / migrated.DATABASE).exists()):
            migrated.copy_to(self.data)
        self.process = self.spawn(self.command)
        if self.database_url:
            self.worker = self.spawn([*self.program, "worker", "--data", str(self.data)])
            self.said(self.worker, "is working as")
        self.port = int(self.said(self.process, r"running at http://\S+:(\d+)")[1])
        return self

    def spawn(self, command):
        with self.log.open("a") as log:
            return subprocess.Popen(
                command, env=self.env, cwd=self.home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def said(self, process, pattern):
        def found():
            assert process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return eventually(found, timeout=120)

    def stop(self, sig=signal.SIGTERM):
        processes = [process for process in (self.process, self.worker) if process]
        for process in processes:
            process.send_signal(sig)
        try:
            return max((process.wait(60) for process in processes), key=abs)
        finally:
            for process in processes:
                process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        print(self.log.read_text())  # pytest shows it when a test fails

    def client(self, token=None):
        return Client(self.url, token)

    def set_up(self, username="admin"):
        self.client().post("/setup", token=SETUP_TOKEN, username=username, password=PASSWORD)
        self.admin = self.client().sign_in(username)
        return self.admin

    def person(self, username=None, *, can_host=True):
        """A new member, signed in with a token."""
        username = username or f"user-{secrets.token_hex(4)}"
        user = self.admin.post("/users", username=username, password=PASSWORD)
        self.admin.patch(f"/users/{user['id']}", can_host=can_host)
        return self.client().sign_in(username)
