"""A throwaway Synapse, from PyPI into an environment of its own: one process on SQLite, which calls nobody."""

import asyncio
import json
import os
import secrets
import socket
import sqlite3
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import aiohttp

from benchmarks.rooms import TEXT

VERSION = "1.163.2"
ENVIRONMENT = Path(__file__).parents[1] / f".cache/synapse-{VERSION}"
UNLIMITED = {"per_second": 1_000_000, "burst_count": 1_000_000}


def install() -> Path:
    uv, python = os.environ.get("UV", "uv"), ENVIRONMENT / "bin/python"
    subprocess.run([uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, ENVIRONMENT], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", python, f"matrix-synapse=={VERSION}"], check=True)
    return python


def configure(home: Path, port: int) -> Path:
    """JSON is valid YAML."""
    home.mkdir()
    (home / "log.yaml").write_text(json.dumps({"version": 1, "root": {"level": "ERROR"}}))
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "resources": [{"names": ["client"]}]}
    settings = {
        "server_name": "localhost",
        "listeners": [listener],
        "database": {"name": "sqlite3", "args": {"database": str(home / "db.sqlite3")}},
        "log_config": str(home / "log.yaml"),
        "media_store_path": str(home / "media"),
        "signing_key": f"ed25519 a_bench {'A' * 43}",
        "macaroon_secret_key": secrets.token_hex(),
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "federation_sender_instances": [],
        "presence": {"enabled": False},  # gonggong has none
        "background_updates": {"sleep_enabled": False},
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_joins": {"local": UNLIMITED},
        **dict.fromkeys(["rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"], UNLIMITED),
    }
    (home / "homeserver.yaml").write_text(json.dumps(settings))
    return home / "homeserver.yaml"


@dataclass
class Synapse:
    http: aiohttp.ClientSession
    api: str
    pid: int

    async def call(self, token: str, method: str, path: str, **options: Any) -> Any:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with self.http.request(method, f"{self.api}/{path}", headers=headers, **options) as answer:
            return await answer.json()

    async def register(self) -> str:
        account = {"username": f"u{secrets.token_hex(6)}", "password": "sample", "auth": {"type": "m.login.dummy"}}
        return str((await self.call("", "POST", "v3/register", json=account))["access_token"])


@asynccontextmanager
async def _running(http: aiohttp.ClientSession, command: list[str], port: int) -> AsyncIterator[Synapse]:
    process = await asyncio.create_subprocess_exec(*command, env={})
    server = Synapse(http, f"http://127.0.0.1:{port}/_matrix/client", process.pid)
    try:
        while not await _answers(server):
            assert process.returncode is None, "Synapse has exited"
            await asyncio.sleep(0.1)
        yield server
    finally:
        process.terminate()
        await process.wait()


async def _answers(server: Synapse) -> bool:
    with suppress(aiohttp.ClientConnectionError):
        return bool(await server.call("", "GET", "versions"))
    return False


@asynccontextmanager
async def synapse(http: aiohttp.ClientSession, home: Path) -> AsyncIterator[Synapse]:
    """Started twice, since a new database builds indexes in the background."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(install()), "-m", "synapse.app.homeserver", "-c", str(configure(home, port))]
    async with _running(http, command, port):
        with closing(sqlite3.connect(home / "db.sqlite3", timeout=60)) as database:
            while database.execute("SELECT count(*) FROM background_updates").fetchone()[0]:  # noqa: ASYNC110
                await asyncio.sleep(0.5)
    async with _running(http, command, port) as server:
        yield server


@dataclass
class MatrixRoom:
    server: Synapse
    id: str
    sender: str
    members: list[str]

    @classmethod
    async def create(cls, server: Synapse, people: int) -> Self:
        sender, *members = [await server.register() for _ in range(people + 1)]
        room = (await server.call(sender, "POST", "v3/createRoom", json={"preset": "public_chat"}))["room_id"]
        for member in members:
            await server.call(member, "POST", f"v3/join/{room}", json={})
        return cls(server, room, sender, members)

    async def send(self) -> None:
        path = f"v3/rooms/{self.id}/send/m.room.message/{secrets.token_hex(8)}"
        await self.server.call(self.sender, "PUT", path, json={"msgtype": "m.text", "body": TEXT})

    async def listen(self, listener: int, ready: asyncio.Event) -> AsyncIterator[None]:
        token = self.members[listener]
        news = await self.server.call(token, "GET", "v3/sync")
        ready.set()
        while True:
            since = {"since": news["next_batch"], "timeout": 30_000}
            news = await self.server.call(token, "GET", "v3/sync", params=since)
            for room in news.get("rooms", {}).get("join", {}).values():
                for event in room["timeline"]["events"]:
                    if event["type"] == "m.room.message":
                        yield
