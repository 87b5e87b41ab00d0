"""The API and the event socket, as an outside program uses them."""

import json
import secrets
import time
from functools import partialmethod

import httpx
from websockets.sync.client import connect

from tests.harness.waiting import eventually

PASSWORD = "sample password"
FINAL = ("completed", "failed", "stopped", "voided", "refused")


class Client:
    """`get`, `post` and the rest take the body as keywords, insist on success and return the JSON."""

    def __init__(self, url, token=None):
        self.url, self.token = url, token
        # No keep-alive: a connection must not outlive the server that a test restarts.
        self.http = httpx.Client(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            limits=httpx.Limits(max_keepalive_connections=0),
            timeout=60,
            trust_env=False,
            verify=False,  # plain HTTP; skips loading the certificate store
        )

    def call(self, method, route, /, **body):
        response = self.http.request(method, route, **({"params": body or None} if method == "GET" else {"json": body}))
        assert response.is_success, f"{method} {route}: {response.status_code} {response.text[:2000]}"
        return response.json() if response.content else None

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    put = partialmethod(call, "PUT")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def refusal(self, method, route, /, **body):
        """The status and code of a call that must fail."""
        response = self.http.request(method, route, json=body)
        assert response.is_error, response.text
        error = response.json()
        assert error["message"] != error["code"], "the code has no wording"
        return response.status_code, error["code"]

    def all(self, route, **query):
        results, page = [], {"next": None}
        while True:
            page = self.get(route, limit=100, **query, **({"cursor": page["next"]} if page["next"] else {}))
            results += page["results"]
            if not page["next"]:
                return results

    def sign_in(self, username, password=PASSWORD):
        client = Client(self.url, self.post("/tokens", username=username, password=password)["token"])
        client.id, client.username = client.get("/me")["id"], username
        return client

    def machine(self):
        return self.get("/machines")["results"][0]

    def create_group(self, *people, name="Sample group"):
        group = self.post("/groups", name=name)["id"]
        for person in people:
            self.post(f"/groups/{group}/members", user=person.id)
        return group

    def create_bot(self, name="dev", agent="mock", **fields):
        return self.post("/bots", **{"name": name, "machine": self.machine()["id"], "agent": agent} | fields)["id"]

    def add_bot(self, group, name="dev", agent="mock", workspace=None, **fields):
        """A new bot in the group, with its workspace ready: an empty repository unless one is given."""
        bot = self.create_bot(name, agent, **fields)
        self.seat_bot(group, bot, workspace)
        return bot

    def seat_bot(self, group, bot, workspace=None):
        self.post(f"/groups/{group}/members", bot=bot)
        prepared = self.set_workspace(group, bot, **workspace or {"kind": "empty"})
        assert prepared["state"] == "ready", prepared

    def set_workspace(self, group, bot, **workspace):
        self.put(f"/groups/{group}/bots/{bot}/workspace", **workspace)
        eventually(lambda: self.seat(group, bot)["workspace"]["state"] != "preparing")
        return self.seat(group, bot)["workspace"]

    def seat(self, group, bot):
        return next(seat for seat in self.all(f"/groups/{group}/bots") if seat["bot"] == bot)

    def send(self, group, text, **extras):
        return self.post(f"/groups/{group}/messages", text=text, client_id=secrets.token_hex(8), **extras)

    def upload(self, group, name, content, content_type="application/octet-stream"):
        response = self.http.post(f"/groups/{group}/attachments", files={"file": (name, content, content_type)})
        assert response.is_success, response.text
        return response.json()

    def ask(self, group, text, **extras):
        """The id of the one run that the message starts."""
        (run,) = self.send(group, text, **extras)["runs"]
        return run

    def run(self, run):
        return self.get(f"/runs/{run}")

    def reach(self, run, *states, timeout=60):
        """The run, once it is in one of these states."""
        eventually(lambda: self.run(run)["state"] in (*states, *FINAL), timeout)
        found = self.run(run)
        assert found["state"] in states, found
        return found

    def approval(self, run, timeout=60):
        """The run's pending request, once it has one."""

        def pending():
            assert self.run(run)["state"] not in FINAL, self.run(run)
            return [approval for approval in self.all(f"/runs/{run}/approvals") if approval["state"] == "pending"]

        return eventually(pending, timeout)[0]

    def question(self, run):
        """The run's open questions, once it has some."""
        self.reach(run, "waiting_answer")
        return next(asked for asked in self.all(f"/runs/{run}/questions") if asked["state"] == "pending")

    def finish(self, run, decision=None, timeout=60):
        """The run, once it has ended. With a `decision`, each of its requests gets that answer."""

        def ended():
            found = self.run(run)
            if decision and found["state"] == "waiting_approval":
                self.post(f"/approvals/{self.approval(run)['id']}/decision", decision=decision)
            return found["state"] in FINAL and found

        return eventually(ended, timeout)

    def socket(self, **options):
        return Socket(self.url, additional_headers={"Authorization": f"Bearer {self.token}"}, **options)


class Socket:
    """Answers pings, and keeps every event in `seen`."""

    def __init__(self, url, **options):
        self.connection = connect(f"ws{url.removeprefix('http')}/api/v1/events", proxy=None, **options).__enter__()
        self.seen, self._unread = [], []
        self.ready = self.next()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.connection.close()

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def next(self, timeout=60):
        if not self._unread:
            self._unread = json.loads(self.connection.recv(timeout))
        event = self._unread.pop(0)
        if event["type"] == "ping":
            self.send(type="pong", n=event["data"]["n"])
        self.seen.append(event)
        return event

    def until(self, kind, /, **data):
        """The next event of this type whose data has these values."""
        deadline = time.monotonic() + 60
        while True:
            event = self.next(deadline - time.monotonic())
            if event["type"] == kind and data.items() <= event["data"].items():
                return event

    def seqs(self, group):
        return [event["seq"] for event in self.seen if event["group"] == group and "seq" in event]
