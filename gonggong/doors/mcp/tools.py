"""Carries out each tool through the HTTP API, so the server alone decides what the token may reach."""

import json
import time
import uuid
from pathlib import Path
from typing import Any

import httpx
from pydantic import ValidationError

from gonggong.doors.mcp import arguments
from gonggong.protocol.addresses import is_loopback
from gonggong.runner.tools.mcp_stdio import Json, StillWanted

FINAL = ("completed", "failed", "stopped", "voided", "refused")
STOOD_IN = "stand_in_took_over"
SEND_SECONDS = 30
MAX_FILE = 50 * 2**20  # the most that a server can be set to take


class Declined(Exception):
    """Its words go to the agent."""


class Unreachable(Declined):
    pass


class Tools:
    def __init__(self, url: str, token: str, folders: list[Path]) -> None:
        self._url, self._folders = url, folders
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=not is_loopback(url))

    def call(self, name: str, given: Any, still_wanted: StillWanted) -> Json:
        if name not in arguments.TOOLS:
            return {"ok": False, "text": f"There is no such tool. These exist: {', '.join(arguments.TOOLS)}."}
        try:
            answer = self._carry_out(arguments.TOOLS[name].model_validate(given), still_wanted)
        except ValidationError as error:
            mistakes = (f"{'.'.join(map(str, found['loc']))}: {found['msg']}" for found in error.errors())
            return {"ok": False, "text": f"Bad arguments. {'; '.join(mistakes)}"}
        except (Declined, OSError, ValueError) as error:
            return {"ok": False, "text": str(error)}
        return {"ok": answer.get("result") not in ("failed", "unknown"), "text": json.dumps(answer, ensure_ascii=False)}

    def _carry_out(self, call: arguments.Arguments, still_wanted: StillWanted) -> Json:
        match call:
            case arguments.ListChannelTargets():
                return {"targets": self._all("control/targets")}
            case arguments.SendChannelMessage() | arguments.SendChannelFile():
                return self._send(call)
            case arguments.ListGroups():
                return {"groups": [self._group(group) for group in self._all("groups")]}
            case arguments.ReadGroup():
                return self._read(call)
            case arguments.AskBot():
                return self._ask_bot(call)
            case arguments.WaitForRun():
                return self._wait(call, still_wanted)
        raise NotImplementedError(call)

    def _send(self, call: arguments.SendChannelMessage | arguments.SendChannelFile) -> Json:
        body = call.model_dump(exclude={"path", "client_id"}) | {"wait": SEND_SECONDS}
        if not call.path:
            return self._post("control/send", call.client_id, body)
        with self._allowed(path := Path(call.path).expanduser()).open("rb") as file:
            if len(content := file.read(MAX_FILE + 1)) > MAX_FILE:
                raise Declined(f"{path} is larger than {MAX_FILE >> 20} MB.")
        return self._post("control/send", call.client_id, body, (path.name, content))

    def _allowed(self, path: Path) -> Path:
        if not any((real := path.resolve()).is_relative_to(folder) for folder in self._folders):
            allowed = ", ".join(map(str, self._folders)) or "no folder"
            raise Declined(f"Files may be sent from {allowed}. The user can allow more with `gonggong mcp --files`.")
        if not real.is_file():
            raise Declined(f"{path} is not a file.")
        return real

    def _group(self, group: Json) -> Json:
        return {"id": group["id"], "name": group["name"], "kind": group["kind"], "bots": self._bots(group["id"])}

    def _bots(self, group_id: str) -> list[Json]:
        return [{"id": seat["bot"], "name": seat["name"]} for seat in self._all(f"groups/{group_id}/bots")]

    def _read(self, call: arguments.ReadGroup) -> Json:
        query = {"limit": call.limit, **({"cursor": call.before} if call.before else {})}
        page = self._request("GET", f"groups/{call.group}/messages", params=query)
        states = {run["id"]: run["state"] for run in page["cards"]}
        messages = [
            {
                "author": message["author"]["name"],
                **{name: message[name] for name in ("kind", "text", "created_at")},
                **({"via": message["origin"]} if message["origin"] else {}),
                **({"files": [file["name"] for file in message["files"]]} if message["files"] else {}),
                **({"run": message["run"], "state": states.get(message["run"])} if message["run"] else {}),
            }
            for message in reversed(page["results"])
            if not message["recalled"]
        ]
        return {"messages": messages, "earlier": page["next"]}

    def _ask_bot(self, call: arguments.AskBot) -> Json:
        bots, wanted = self._bots(call.group), call.bot.removeprefix("@").casefold()
        if not (bot := next((each for each in bots if wanted in (each["id"], each["name"].casefold())), None)):
            raise Declined(f"That bot is not in the group, which has: {', '.join(b['name'] for b in bots) or 'none'}.")
        body = {"group": call.group, "bot": bot["id"], "text": call.text}
        return self._outcome(self._post("control/ask", call.client_id, body))

    def _outcome(self, run: Json) -> Json:
        """A stand-in has the same request, so its run is the one that counts."""
        taken_over = {}
        while run["reason"] == STOOD_IN and (heir := next((each for each in run["handoffs"] if each["run"]), None)):
            run, taken_over = self._request("GET", f"runs/{heir['run']}"), {"stand_in": heir["name"]}
        return _summary(run) | taken_over

    def _wait(self, call: arguments.WaitForRun, still_wanted: StillWanted) -> Json:
        deadline, pause = time.monotonic() + call.seconds, 0.1
        while True:
            over = time.monotonic() >= deadline or not still_wanted()
            try:
                if (outcome := self._outcome(self._request("GET", f"runs/{call.run}")))["ended"] or over:
                    return outcome
            except Unreachable:  # a run may outlive the server's restart
                if over:
                    raise
            time.sleep(pause := min(pause * 1.5, 1))

    def _all(self, route: str) -> list[Json]:
        results: list[Json] = []
        query: Json = {"limit": 100}
        while True:
            results += (page := self._request("GET", route, params=query))["results"]
            if not page["next"]:
                return results
            query["cursor"] = page["next"]

    def _post(self, route: str, key: str, body: Json, file: tuple[str, bytes] | None = None) -> Json:
        body = body | {"client_id": key or uuid.uuid4().hex}
        try:
            return self._request("POST", route, **{"data": body, "files": {"file": file}} if file else {"json": body})
        except Unreachable as error:
            raise Declined(
                f"{error} To try again without doing it twice, give client_id {body['client_id']}."
            ) from None

    def _request(self, method: str, route: str, **content: Any) -> Json:
        try:
            response = self._http.request(method, route, **content)
            answer: Json = response.json()
        except httpx.HTTPError as error:
            raise Unreachable(f"gonggong at {self._url} did not answer ({error}).") from None
        except json.JSONDecodeError:
            raise Unreachable(f"{self._url} answered {response.status_code}, and not as gonggong does.") from None
        if not response.is_success:
            raise Declined(f"{answer.get('message')} ({answer.get('code')})")
        return answer


def _summary(run: Json) -> Json:
    shown = {name: run[name] for name in ("state", "reason_text", "resumes_at", "reply", "diff") if run[name]}
    handed = [{"bot": each["name"], "run": each["run"]} for each in run["handoffs"] if each["run"]]
    return {"run": run["id"], "ended": run["state"] in FINAL, **shown, **({"handed_to": handed} if handed else {})}
