"""Who an app is: its tokens, its bot, its scopes, and the address of its long connection."""

import math
import time

from tests.harness.feishu.errors import require
from tests.harness.feishu.ids import new_id
from tests.harness.feishu.sockets import SERVICE, client_config
from tests.harness.feishu.wire import success

RENEWAL_SECONDS = 30 * 60


def token(feishu, call):
    app, now = call.app, time.time()
    require(app and call.body.get("app_id") and call.body.get("app_secret"), 10003)
    require(call.body["app_secret"] == app.secret, 10014)
    newest = max(app.tokens, key=app.tokens.get, default=None)
    if not newest or app.tokens[newest] - now < RENEWAL_SECONDS:
        newest = new_id("t-")
        app.tokens[newest], feishu.token_owners[newest] = now + app.limits.token_seconds, app
    return {"code": 0, "msg": "ok", "tenant_access_token": newest, "expire": math.floor(app.tokens[newest] - now)}


def endpoint(feishu, call):
    require(call.app and call.body.get("AppID") and call.body.get("AppSecret") == call.app.secret, 1000040345)
    feishu.tickets[ticket := new_id("")] = call.app
    query = f"device_id={time.time_ns()}&service_id={SERVICE}&ticket={ticket}"
    return success(
        URL=f"ws{feishu.url.removeprefix('http')}/ws/v2?{query}", ClientConfig=client_config(call.app.limits)
    )


def bot(feishu, call):
    app = call.app
    require(app.bot_enabled, 230006)
    details = {"activate_status": 2, "app_name": app.name, "avatar_url": "", "open_id": app.open_id(app)}
    return {"code": 0, "msg": "ok", "bot": details}


def scopes(feishu, call):
    names = sorted(call.app.scopes)
    return success(scopes=[{"scope_name": name, "grant_status": 1, "scope_type": "tenant"} for name in names])
