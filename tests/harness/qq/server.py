"""Every call passes its token and its faults before its handler sees it."""

import json
import secrets
import time
import traceback
from contextlib import suppress
from functools import partial

from aiohttp import web

from tests.harness.qq import accounts, gateway, media, sending
from tests.harness.qq.calls import Call, Refused, require

PUBLIC, BOT, SIGNED = "public", "bot", "signed address"
CHAT = "/v2/{scope:groups|users}/{chat}"
ROUTES = [
    ("token", "POST", "/app/getAppAccessToken", accounts.token, PUBLIC),
    ("bind", "POST", "/lite/create_bind_task", accounts.create_bind_task, PUBLIC),
    ("bind_result", "POST", "/lite/poll_bind_result", accounts.poll_bind_result, PUBLIC),
    ("me", "GET", "/users/@me", accounts.me, BOT),
    ("gateway", "GET", "/gateway", gateway.address, BOT),
    ("send", "POST", f"{CHAT}/messages", sending.send, BOT),
    ("stream", "POST", "/v2/{scope:users}/{chat}/stream_messages", sending.stream, BOT),
    ("recall", "DELETE", f"{CHAT}/messages/{{message}}", sending.recall, BOT),
    ("answer_click", "PUT", "/interactions/{click}", sending.answer_click, BOT),
    ("files", "POST", f"{CHAT}/files", media.files, BOT),
    ("prepare", "POST", f"{CHAT}/upload_prepare", media.prepare, BOT),
    ("finish_part", "POST", f"{CHAT}/upload_part_finish", media.finish_part, BOT),
    ("put_part", "PUT", "/part", media.put_part, SIGNED),
    ("download", "GET", "/download", media.download, SIGNED),
]
KINDS = {kind for kind, *_ in ROUTES}


def application(qq):
    async def unknown(request):
        qq.errors.append(f"no such endpoint in the fake: {request.method} {request.path}")
        return web.Response(status=404)

    site = web.Application(client_max_size=64 * 1024 * 1024)
    for kind, method, path, handler, access in ROUTES:
        site.router.add_route(method, path, partial(serve, qq, kind, handler, access))
    site.router.add_get("/websocket", partial(gateway.serve, qq))
    site.router.add_route("*", "/{rest:.*}", unknown)
    return site


async def serve(qq, kind, handler, access, request):
    call, fault = Call(kind, request), None
    try:
        raw = await request.read()
        with qq.changing():
            fault = admit(qq, call, access, raw)
        if fault and fault.action == "hang":
            await fault.released.wait()
        if fault and fault.action == "fail":
            call.injected = True
            raise fault.refusal
        with qq.changing():
            result = handler(qq, call)
        response, outcome = result if isinstance(result, web.Response) else web.json_response(result), (0, "")
    except Refused as refusal:
        response, outcome = refuse(refusal), (refusal.code or refusal.status, str(refusal))
    except ConnectionError:
        return web.Response(status=400)
    except Exception:
        qq.errors.append(traceback.format_exc())
        raise
    with qq.changing():
        call.code, call.reason = outcome
    if fault and fault.action == "lose" and request.transport:
        request.transport.abort()
    return response


def refuse(refusal):
    if not refusal.code:
        return web.Response(status=refusal.status, text="<h1>Error</h1>")
    name, trace = "err_code" if refusal.code > 40_000_000 else "code", secrets.token_hex(16)
    body = {name: refusal.code, "message": str(refusal), "trace_id": trace}
    return web.json_response(body, status=refusal.status, headers={"X-Tps-trace-ID": trace})


def admit(qq, call, access, raw):
    """Finds the call's bot and chat, logs it, checks its form, and gives the fault that it meets."""
    request, token = call.request, call.request.headers.get("Authorization")
    call.body = raw
    if access != SIGNED and request.method in ("POST", "PUT"):
        with suppress(ValueError):
            call.body = json.loads(raw)
    if access == SIGNED:
        call.bot = getattr(qq.transfers.get(request.query.get("rkey")), "bot", None)
    else:
        named = call.body.get("appId") if isinstance(call.body, dict) else None
        call.bot = qq.token_owners.get(token) or qq.bots.get(named)
    (call.bot or qq).calls.append(call)

    if access == BOT:
        require(call.bot and call.bot.tokens.get(token, 0) > time.monotonic(), "token not exist or expire", 11244, 401)
    require(access == BOT or not token, "a token where none belongs")
    require(access != SIGNED or call.bot, "a bad signature", None, 403)
    if access != SIGNED and request.method in ("POST", "PUT"):
        require(request.content_type == "application/json" and isinstance(call.body, dict), "not a JSON object")
    if scope := request.match_info.get("scope"):
        call.chat, in_group = call.bot.chats.get(request.match_info["chat"]), scope == "groups"
        require(call.chat and call.chat.is_group == in_group, "no such chat", 40034101 if in_group else 40054004)
    if fault := next((fault for fault in call.bot.faults if fault.catches(call)), None) if call.bot else None:
        fault.hits += 1
    return fault
