"""Real PostgreSQL and Redis servers, on scratch folders and free ports."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.harness.waiting import eventually

PASSWORD = "~sample-service-password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    """Debian keeps PostgreSQL's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (debian and debian[-1])
    assert found, f"{name} is missing. Install postgresql and redis-server, from Debian or conda-forge."
    return str(found)


class Service:
    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="gonggong-service-")), free_port()
        self.user = {}

    def start(self):
        log = self.folder / "log"
        with log.open("a") as file:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=file, stderr=file, **self.user)

        def ready():
            assert self.process.poll() is None, log.read_text()
            with suppress(psycopg.OperationalError, redis.ConnectionError):
                return self.answers()

        eventually(ready)
        return self

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Service):
    """It is stopped by SIGKILL and saves nothing, so it always starts empty."""

    stop_signal = 9

    def __init__(self):
        super().__init__()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        self.command = [program("redis-server"), *options]

    def answers(self):
        with redis.Redis.from_url(self.url) as client:
            return client.ping()


class Postgres(Service):
    """It sorts text as English does, not by code point, like most servers that people have."""

    stop_signal = 2  # a fast shutdown, which does not wait for clients

    def __init__(self, durable=False):
        super().__init__()
        self.url = f"postgresql://gonggong:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = {"user": "nobody", "group": "nogroup", "extra_groups": []}
            shutil.chown(self.folder, "nobody")
        access = ["--username", "gonggong", "--pwfile", "password", "--auth", "scram-sha-256"]
        text = ["--encoding", "UTF8", "--locale", "C", "--locale-provider", "icu", "--icu-locale", "en-US"]
        create = [program("initdb"), "--no-sync", *access, *text, "data"]
        subprocess.run(create, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.user)
        place = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.command = [program("postgres"), *place, "-c", f"fsync={durable}", "-c", "max_connections=400"]

    def answers(self):
        return query(self.url, "SELECT 1")

    def make_template(self):
        """The name of a migrated database to copy, which is far quicker than migrating each."""
        url = new_database(self.url)
        env = {"GONGGONG_DATABASE_URL": url, "GONGGONG_DATA": str(self.folder)}
        command = [sys.executable, "-m", "django", "migrate", "--settings", "gonggong.site.settings", "-v0"]
        subprocess.run(command, env=env, check=True)
        return url.rpartition("/")[2]


def query(url, statement, *params):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, params or None)
        return cursor.fetchall() if cursor.description else None


def new_database(postgres_url, template="template1"):
    """The URL of another database on that server."""
    name = f"gonggong_{secrets.token_hex(6)}"
    query(postgres_url, f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{postgres_url.rpartition('/')[0]}/{name}"
