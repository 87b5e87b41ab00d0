"""Where people talk to bots. A scenario acts and reads only through a surface, so that it can run on any of them.

The room itself (people, bots, settings) is always arranged through the API, as its owner would.
"""

import secrets
from dataclasses import dataclass


class Refused(Exception):
    """The surface told the sender why not. Its one argument is the sentence."""


@dataclass(frozen=True)
class Line:
    """A message as a reader of the surface sees it."""

    id: str
    author: str
    text: str
    files: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()


class Web:
    def __init__(self, reader, group):
        self.reader, self.group = reader, group

    def say(self, person, text, *, quote=None, files=None, append_to=None):
        """`files` maps names to bytes. Returns the message's id."""
        attachments = [person.upload(self.group, name, content)["id"] for name, content in (files or {}).items()]
        body = {"text": text, "quote": quote, "attachments": attachments, "append_to": append_to}
        return self._post(person, f"/groups/{self.group}/messages", client_id=secrets.token_hex(8), **body)["id"]

    def click(self, person, line, button):
        assert button in line.buttons
        return self.say(person, button, quote=line.id)

    def allow(self, person, run):
        self._post(person, f"/approvals/{person.approval(run)['id']}/decision", decision="once")

    def choose(self, person, run, label):
        self._post(person, f"/questions/{person.question(run)['id']}/answer", answers=[[label]])

    def stop(self, person, run):
        self._post(person, f"/runs/{run}/stop")

    def recall(self, person, message):
        self._post(person, f"/messages/{message}/recall")

    def lines(self):
        """Oldest first."""
        return [
            Line(
                message["id"],
                message["author"]["name"],
                message["text"],
                tuple(file["name"] for file in message["files"]),
                tuple(message["buttons"]),
            )
            for message in reversed(self.reader.all(f"/groups/{self.group}/messages"))
        ]

    def _post(self, person, route, **body):
        response = person.http.post(route, json=body)
        if response.is_client_error:
            raise Refused(response.json()["message"])
        return response.raise_for_status().json()


SURFACES = {"web": Web}
