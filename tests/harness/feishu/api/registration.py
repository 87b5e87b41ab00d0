"""Making an app by scanning a QR code."""

import base64
import gzip
import json
import re
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web

from tests.harness.feishu.ids import new_id

BEGIN = {"archetype": "PersonalAgent", "auth_method": "client_secret"}
# Shared by all fakes: a flow that begins on Feishu ends on Lark if someone there scans it.
FLOWS = {}


@dataclass
class Flow:
    user_code: str
    expiry: float
    tells_user: bool
    error: str | None = None
    person: object = None
    app: object = None


def failure(error, **more):
    return web.json_response({"error": error, "error_description": error.replace("_", " ")} | more, status=400)


def step(feishu, call):
    form, limits = call.body, feishu.limits
    if form.get("action") == "init":
        return {"nonce": new_id(""), "supported_auth_methods": ["client_secret"]}
    if form.get("action") == "begin" and BEGIN.items() <= form.items():
        flow = Flow(new_id("", 4), time.time() + limits.qr_seconds, form.get("request_user_info") == "open_id")
        FLOWS[device_code := new_id("")] = flow
        return {
            "device_code": device_code,
            "user_code": flow.user_code,
            "verification_uri_complete": f"{feishu.url}/page/launcher?user_code={flow.user_code}",
            "interval": limits.poll_seconds,
            "expires_in": limits.qr_seconds,
        }
    if form.get("action") == "poll" and form.get("device_code") in FLOWS:
        return poll(feishu, FLOWS[form["device_code"]])
    return failure("invalid_request")


def poll(feishu, flow):
    if error := flow.error:
        flow.error = None if error == "slow_down" else error
        return failure(error)
    if time.time() > flow.expiry:
        return failure("expired_token")
    if not flow.app:
        return failure("authorization_pending")
    user = {"tenant_brand": flow.app.feishu.brand}
    if flow.app.feishu is not feishu:
        return failure("authorization_pending", user_info=user)
    user |= {"open_id": flow.person.open_id(flow.app)} if flow.tells_user else {}
    return {"client_id": flow.app.id, "client_secret": flow.app.secret, "user_info": user}


def read_qr(url):
    query = dict(parse_qsl(urlsplit(url).query))
    flows = [flow for flow in list(FLOWS.values()) if flow.user_code == query.get("user_code")]
    assert flows, f"the platform made no such QR code: {url}"
    return flows[0], query


def end(url, error):
    """The next poll of that QR code is answered with the error, and so are later ones unless it is `slow_down`."""
    read_qr(url)[0].error = error


def approve(person, url, without):
    """The template's contents are not known, so the app gets only what the QR code asks for."""
    flow, query = read_qr(url)
    assert not flow.app, "a QR code serves one person"
    addons = {}
    if packed := query.get("addons"):
        assert re.fullmatch(r"[\w-]+", packed), "addons is URL-safe base64 without padding"
        addons = json.loads(gzip.decompress(base64.urlsafe_b64decode(packed + "==")))
    feishu, name = person.feishu, query.get("name", "Sample App").replace("{user}", person.name)
    app = feishu.apps[query["clientID"]] if "clientID" in query else feishu.app(name, scopes=(), subscriptions=())
    app.scopes |= set(addons.get("scopes", {}).get("tenant", [])) - set(without)
    app.subscriptions.update(addons.get("events", {}).get("items", {}).get("tenant", []))
    app.subscriptions.update(addons.get("callbacks", {}).get("items", []))
    flow.person, flow.app = person, app
    return app
