"""One event for one app, from being raised to being acknowledged or given up."""

import asyncio
import random

from tests.harness.feishu import webhooks
from tests.harness.feishu.ids import TENANT, compact, new_id, now_ms

RECEIVED = "im.message.receive_v1"
RECALLED = "im.message.recalled_v1"
REACTED = "im.message.reaction.created_v1"
UNREACTED = "im.message.reaction.deleted_v1"
ADDED = "im.chat.member.bot.added_v1"
REMOVED = "im.chat.member.bot.deleted_v1"
CLICKED = "card.action.trigger"
EVENT_TYPES = frozenset({RECEIVED, RECALLED, REACTED, UNREACTED, ADDED, REMOVED, CLICKED})


class Event:
    def __init__(self, app, kind, body):
        self.app, self.type, self.body = app, kind, body
        self.id, self.created = new_id(""), now_ms()
        self.pushes = self.acks = 0
        self.answer = self.problem = None

    def __repr__(self):
        return f"<Event {self.type}: {self.pushes} pushes, {self.acks} acks, {self.problem or 'no problem'}>"

    @property
    def payload(self):
        header = {"event_id": self.id, "event_type": self.type, "create_time": str(self.created)}
        header |= {"token": self.app.verification_token if self.app.webhook else "", "app_id": self.app.id}
        return {"schema": "2.0", "header": header | {"tenant_key": TENANT}, "event": self.body}

    @property
    def toast(self):
        return (self.answer or {}).get("toast", {}).get("content")

    def webhook_request(self):
        return webhooks.request_for(self.app, self.payload)

    def wait_acked(self, times=1):
        self.app.feishu.wait(lambda: self.acks >= times, about=self)
        return self

    def redeliver(self, new_event_id=False):
        """Pushes it again as soon as a client is connected, whether or not it was acknowledged."""
        if new_event_id:
            self.id = new_id("")
        self.app.feishu.start(self.deliver(patient=True))
        return self

    async def deliver(self, patient=False):
        for delay in (0, *self.app.limits.retry_delays):
            await asyncio.sleep(delay)
            # The platform's retries span hours, so they outlast any restart.
            while (patient or self.pushes) and not self.app.reachable:
                await self.app.connected.wait()
            if await self.push() or not (patient or self.pushes):
                return

    async def push(self):
        app = self.app
        if not app.reachable:
            self.problem = "no client is connected"
            return False
        self.pushes += 1
        try:
            async with asyncio.timeout(app.limits.ack_seconds):
                if app.webhook:
                    status, answer = await webhooks.post(app, app.webhook, self.payload)
                else:
                    status, answer = await random.choice(app.sockets).push(compact(self.payload).encode())
            problem = None if status == 200 else f"answered {status}"
        except (TimeoutError, ConnectionError) as error:
            answer, problem = None, str(error) or "not acknowledged in time"
        with app.feishu.changing():
            self.answer, self.problem = answer, problem
            self.acks += not problem
        return not problem
