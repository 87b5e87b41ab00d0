"""The gateway: every call passes its headers, token and faults before its handler sees it."""

import base64
import inspect
import json
import re
import traceback
from contextlib import suppress
from functools import partial

from aiohttp import web

from tests.harness.wechat import cdn, login, messaging
from tests.harness.wechat.calls import STALE, Call, Refused, require

PUBLIC, BOT, CDN = "public", "bot", "cdn"
ROUTES = [
    ("qr", "POST", "/ilink/bot/get_bot_qrcode", login.new_code, PUBLIC),
    ("qr_status", "GET", "/ilink/bot/get_qrcode_status", login.status, PUBLIC),
    ("poll", "POST", "/ilink/bot/getupdates", messaging.poll, BOT),
    ("send", "POST", "/ilink/bot/sendmessage", messaging.send, BOT),
    ("config", "POST", "/ilink/bot/getconfig", messaging.config, BOT),
    ("typing", "POST", "/ilink/bot/sendtyping", messaging.typing, BOT),
    ("start", "POST", "/ilink/bot/msg/notifystart", messaging.notify, BOT),
    ("stop", "POST", "/ilink/bot/msg/notifystop", messaging.notify, BOT),
    ("upload_url", "POST", "/ilink/bot/getuploadurl", cdn.upload_url, BOT),
    ("upload", "POST", "/c2c/upload", cdn.upload, CDN),
    ("download", "GET", "/c2c/download", cdn.download, CDN),
]
KINDS = {kind for kind, *_ in ROUTES}


def application(wechat):
    async def unknown(request):
        wechat.errors.append(f"no such endpoint in the fake: {request.method} {request.path}")
        return web.Response(status=404)

    site = web.Application(client_max_size=128 * 1024 * 1024)
    for kind, method, path, handler, access in ROUTES:
        site.router.add_route(method, path, partial(serve, wechat, kind, handler, access))
    site.router.add_route("*", "/{rest:.*}", unknown)
    return site


async def serve(wechat, kind, handler, access, request):
    call, fault = Call(kind, dict(request.query), request), None
    try:
        raw = await request.read()
        with wechat.changing():
            fault = admit(wechat, call, access, raw)
        if fault and fault.action == "hang":
            await fault.released.wait()
        if fault and fault.action == "fail":
            call.injected = True
            raise fault.refusal
        with wechat.changing():
            result = handler(wechat, call)
        result = await result if inspect.isawaitable(result) else result
        response, outcome = result if isinstance(result, web.Response) else web.json_response(result), (0, "")
    except Refused as refusal:
        response, outcome = refuse(refusal), (refusal.code or refusal.status, str(refusal))
    except ConnectionError:
        return web.Response(status=400)
    except Exception:
        wechat.errors.append(traceback.format_exc())
        raise
    with wechat.changing():
        call.code, call.reason = outcome
    if fault and fault.action == "lose" and request.transport:
        request.transport.abort()
    return response


def refuse(refusal):
    if not refusal.code:
        return web.Response(status=refusal.status, text="<h1>Error</h1>", headers={"x-error-message": refusal.errmsg})
    field = "errcode" if refusal.code == STALE else "ret"
    return web.json_response({field: refusal.code, "errmsg": refusal.errmsg}, status=refusal.status)


def admit(wechat, call, access, raw):
    """Finds the call's phone, logs it, checks its form, and gives the fault that it meets."""
    headers, parameter = call.request.headers, call.query.get("encrypted_query_param")
    token = headers.get("Authorization", "").removeprefix("Bearer ")
    blob = wechat.blobs.get(parameter) or wechat.uploads.get(parameter)
    call.phone = blob.phone if blob else wechat.token_owners.get(token)
    (call.phone or wechat).calls.append(call)
    require(access == BOT or not token, "a token where none belongs", code=None, status=400)
    call.body = raw if access == CDN else read_request(call.request, raw)
    if access == BOT:
        require(call.phone and headers["Authorization"] == f"Bearer {call.phone.token}", "session timeout", STALE)
        check_client(call)
    if fault := next((fault for fault in call.phone.faults if fault.catches(call)), None) if call.phone else None:
        fault.hits += 1
    return fault


def read_request(request, raw):
    headers, body, uin = request.headers, None, b""
    require(headers.get("iLink-App-Id") == "bot", "iLink-App-Id is not bot")
    require(headers.get("iLink-App-ClientVersion", "").isdecimal(), "no iLink-App-ClientVersion")
    if request.method == "GET":
        return {}
    with suppress(ValueError):
        body, uin = json.loads(raw), base64.b64decode(headers.get("X-WECHAT-UIN", ""))
    require(request.content_type == "application/json" and isinstance(body, dict), "not a JSON object")
    require(headers.get("AuthorizationType") == "ilink_bot_token", "wrong AuthorizationType")
    require(uin.isdigit() and int(uin) < 2**32, "X-WECHAT-UIN is no uint32")
    return body


def check_client(call):
    info = call.body.get("base_info", {})
    version = re.match(r"(\d+)\.(\d+)\.(\d+)(/|$)", info.get("channel_version", ""))
    require(version, "channel_version does not begin with a version")
    major, minor, patch = map(int, version.groups()[:3])
    require((major, minor, patch) >= call.phone.limits.oldest_client, "unsupported channel_version")
    in_header = int(call.request.headers["iLink-App-ClientVersion"])
    require(in_header == major * 65536 + minor * 256 + patch, "the two versions differ")
    require(re.fullmatch(r"[ -~]{1,256}", info.get("bot_agent", "")), "bot_agent is not short ASCII")
