"""A person on the web, whose client behaves as docs/api.md says. All its traffic goes through a cable that can fail."""

import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
from websockets.exceptions import WebSocketException

from tests.harness.client import FINAL, Client
from tests.harness.laptop import Cable

ANSWER_SECONDS, SILENCE_SECONDS, PAUSE_SECONDS, GIVE_UP_SECONDS = 15, 45, 0.3, 300


class View:
    """One group, as a client has it. After its first load it changes only by events."""

    def __init__(self, client, group):
        self.seq = client.get(f"/groups/{group}/messages", limit=1)["seq"]
        self.messages = {each["id"]: each for each in client.all(f"/groups/{group}/messages")}
        self.runs = {each["id"]: each for each in client.all(f"/groups/{group}/runs")}
        self.approvals = {}

    def apply(self, event):
        kept = {"message": self.messages, "run": self.runs, "approval": self.approvals}
        kept.get(event["type"].partition(".")[0], {})[event["data"].get("id")] = event["data"]
        self.seq = event["seq"]

    def open_runs(self):
        return [run for run in list(self.runs.values()) if run["state"] not in FINAL]


class Person:
    def __init__(self, account, url, groups):
        self.name, self.cable = account.username, Cable(url)
        self.client = Client(self.cable.url, account.token)
        self.views = {group: View(self.client, group) for group in groups}
        self.counts, self._left = Counter(), False
        threading.Thread(target=self._stay_connected, daemon=True).start()

    def leave(self):
        self._left = True
        self.cable.close()

    def post(self, route, **body):
        """The same call again and again, until the server gives its verdict."""
        deadline = time.monotonic() + GIVE_UP_SECONDS
        while time.monotonic() < deadline and not self._left:
            with suppress(httpx.TransportError):
                response = self.client.http.post(route, json=body, timeout=ANSWER_SECONDS)
                if not response.is_server_error:
                    return response
            self.counts["calls repeated"] += 1
            time.sleep(PAUSE_SECONDS)
        raise AssertionError(f"{self.name} never got an answer to {route}")

    def send(self, said):
        response = self.post(f"/groups/{said.group}/messages", text=said.text, client_id=said.mark)
        assert response.is_success, response.text
        said.id = response.json()["id"]

    def _stay_connected(self):
        while not self._left:
            # Client.call asserts success, and a server without its database has none to give.
            broken = suppress(OSError, EOFError, WebSocketException, httpx.TransportError, AssertionError)
            with broken, self.client.socket(close_timeout=0) as socket:
                self.counts["sockets opened"] += 1
                self._follow(socket)
            time.sleep(PAUSE_SECONDS)

    def _follow(self, socket):
        event, asked = socket.ready, {}
        while True:
            group, heads = event["group"], {}
            if event["type"] in ("ready", "ping"):
                heads, asked = event["data"]["heads"], {}
            elif event["type"] == "reset":
                self.views[group] = View(self.client, group)
            elif "seq" in event:
                heads = {group: event["seq"]}
                if event["seq"] == self.views[group].seq + 1:
                    self.views[group].apply(event)
            behind = {group: view.seq for group, view in self.views.items() if view.seq < heads.get(group, 0)}
            if behind.items() - asked.items():
                socket.send(type="resume", after=behind)
                asked |= behind
            event = socket.next(SILENCE_SECONDS)
