"""Ids and times, in the platform's shapes."""

import hashlib
import json
import secrets
import time

TENANT = "sample_tenant"


def new_id(prefix, size=16):
    return prefix + secrets.token_hex(size)


def now_ms():
    return time.time_ns() // 1_000_000


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Member:
    """A person, or an app's bot."""

    def __init__(self, feishu, name):
        self.feishu, self.name, self.union_id = feishu, name, new_id("on_")

    def __repr__(self):
        return f"<{type(self).__name__} {self.name}>"

    def open_id(self, app):
        """Each app knows a member by an id of its own."""
        open_id = "ou_" + hashlib.sha256((app.id + self.union_id).encode()).hexdigest()[:32]
        app.acquaintances[open_id] = self
        return open_id

    def ids(self, app):
        return {"open_id": self.open_id(app), "union_id": self.union_id, "user_id": None}


class Everyone:
    name = "all"

    def __repr__(self):
        return "ALL"


ALL = Everyone()
