"""The gateway: every call passes its token, faults, quota, scopes and rates before its handler sees it."""

import time
import traceback
from functools import partial

from aiohttp import web

from tests.harness.feishu import sockets
from tests.harness.feishu.api import auth, cardkit, directory, media, reading, registration, sending
from tests.harness.feishu.errors import Refused, json_object, require
from tests.harness.feishu.faults import Call
from tests.harness.feishu.ids import compact, new_id
from tests.harness.feishu.limits import MB

PUBLIC, ANY = None, ()
SEND = ("im:message:send_as_bot", "im:message")
READ = ("im:message:readonly", "im:message")
REACT = ("im:message.reactions:write_only", "im:message")
UPLOAD = ("im:resource", "im:resource:upload")
CHATS = ("im:chat:read", "im:chat:readonly", "im:chat")
MEMBERS = ("im:chat.members:read", "im:chat:readonly", "im:chat")
CARDS = ("cardkit:card:write",)
IM, CARDKIT = "/open-apis/im/v1", "/open-apis/cardkit/v1/cards"
MESSAGE, CHAT, CARD = IM + "/messages/{message}", IM + "/chats/{chat}", CARDKIT + "/{card}"

# The kind of call, its method and path, its handler, and the scopes of which it needs one.
ROUTES = [
    ("register", "POST", "/oauth/v1/app/registration", registration.step, PUBLIC),
    ("token", "POST", "/open-apis/auth/v3/tenant_access_token/internal", auth.token, PUBLIC),
    ("endpoint", "POST", "/callback/ws/endpoint", auth.endpoint, PUBLIC),
    ("bot", "GET", "/open-apis/bot/v3/info", auth.bot, ANY),
    ("scopes", "GET", "/open-apis/application/v6/scopes", auth.scopes, ANY),
    ("send", "POST", IM + "/messages", sending.send, SEND),
    ("send", "POST", MESSAGE + "/reply", sending.reply, SEND),
    ("edit", "PUT", MESSAGE, sending.edit, ("im:message:update", *SEND)),
    ("patch", "PATCH", MESSAGE, sending.patch, ("im:message:update", *SEND)),
    ("recall", "DELETE", MESSAGE, sending.recall, ("im:message:recall", *SEND)),
    ("react", "POST", MESSAGE + "/reactions", sending.react, REACT),
    ("unreact", "DELETE", MESSAGE + "/reactions/{reaction}", sending.unreact, REACT),
    ("reactions", "GET", MESSAGE + "/reactions", reading.reactions, ("im:message.reactions:read", *READ)),
    ("fetch", "GET", MESSAGE, reading.fetch, READ),
    ("history", "GET", IM + "/messages", reading.history, READ),
    ("download", "GET", MESSAGE + "/resources/{key}", media.download, READ),
    ("upload", "POST", IM + "/images", media.upload_image, UPLOAD),
    ("upload", "POST", IM + "/files", media.upload_file, UPLOAD),
    ("chats", "GET", IM + "/chats", directory.chats, CHATS),
    ("chat", "GET", CHAT, directory.chat, CHATS),
    ("members", "GET", CHAT + "/members", directory.members, MEMBERS),
    ("members", "GET", CHAT + "/members/bots", directory.bots, MEMBERS),
    ("user", "GET", "/open-apis/contact/v3/users/{user}", directory.user, ("contact:contact.base:readonly",)),
    ("card.create", "POST", CARDKIT, cardkit.create, CARDS),
    ("card.stream", "PUT", CARD + "/elements/{element}/content", cardkit.stream, CARDS),
    ("card.settings", "PATCH", CARD + "/settings", cardkit.settings, CARDS),
    ("card.replace", "PUT", CARD, cardkit.replace, CARDS),
]
KINDS = {kind for kind, *_ in ROUTES}


def application(feishu):
    async def unknown(request):
        feishu.errors.append(f"no such endpoint in the fake: {request.method} {request.path}")
        return web.Response(status=404, text="404 page not found")

    site = web.Application(client_max_size=128 * MB)
    for kind, method, path, handler, scopes in ROUTES:
        site.router.add_route(method, path, partial(serve, feishu, kind, handler, scopes))
    site.router.add_get("/ws/v2", partial(sockets.accept, feishu))
    site.router.add_route("*", "/{rest:.*}", unknown)
    return site


async def serve(feishu, kind, handler, scopes, request):
    call, fault = Call(kind, dict(request.match_info), dict(request.query), {}), None
    try:
        await read_body(request, call)
        with feishu.changing():
            fault = admit(feishu, call, scopes, request.headers.get("Authorization", ""))
        if fault and fault.action == "hang":
            await fault.released.wait()
        with feishu.changing():
            if fault and fault.action == "fail":
                call.injected = True
                raise fault.refusal
            if scopes is not PUBLIC:
                authorise(feishu, call, handler, scopes)
            result, call.code = handler(feishu, call), 0
        response = result if isinstance(result, web.Response) else web.json_response(result, dumps=compact)
    except Refused as refusal:
        with feishu.changing():
            call.code, call.reason = refusal.code, str(refusal)
        response = web.json_response(refusal.body, status=refusal.status, headers=refusal.headers, dumps=compact)
        if refusal.code == -1:
            response = web.Response(status=refusal.status, text="<h1>Gateway error</h1>", content_type="text/html")
    except ConnectionError:
        return web.Response(status=400)
    except Exception:
        feishu.errors.append(traceback.format_exc())
        raise
    if fault and fault.action == "lose" and request.transport:
        request.transport.abort()
    response.headers["X-Tt-Logid"] = new_id("")
    return response


async def read_body(request, call):
    if call.kind == "register":
        call.body = dict(await request.post())
    elif call.kind == "upload":
        require(request.content_type == "multipart/form-data", 234001, "not a multipart form")
        # A file is known by its field, since the vendor's SDK gives its part no filename.
        async for part in await request.multipart():
            call.body[part.name] = bytes(await part.read()) if part.name in ("file", "image") else await part.text()
    elif raw := await request.read():
        # The vendor's SDK asks for its token without naming a content type.
        require(request.content_type == "application/json" or call.kind == "token", 9499, "not application/json")
        call.body, call.size = json_object(raw, 9499), len(raw)


def admit(feishu, call, scopes, authorization):
    """Finds the call's app and chat, logs it, and gives the fault that it meets."""
    token = authorization.removeprefix("Bearer ")
    if scopes is PUBLIC:
        call.app = feishu.apps.get(str(call.body.get("app_id") or call.body.get("AppID")))
    else:
        require(authorization.startswith("Bearer "), 99991661)
        call.app = feishu.token_owners.get(token)
        require(call.app, 99991663)
    if not call.app:
        return None
    call.chat = chat_of(feishu, call)
    call.app.calls.append(call)
    require(scopes is PUBLIC or call.app.tokens[token] > time.time(), 99991663)
    if fault := next((fault for fault in call.app.faults if fault.catches(call)), None):
        fault.hits += 1
    return fault


def chat_of(feishu, call):
    card = feishu.cards.get(call.path.get("card"))
    if message := card.message if card else feishu.messages.get(call.path.get("message")):
        return message.chat
    named = str(call.path.get("chat") or call.query.get("container_id") or call.body.get("receive_id"))
    if root := feishu.threads.get(named):
        return root.chat
    return feishu.chats.get(named) or feishu.directs.get((call.app.acquaintances.get(named), call.app))


def authorise(feishu, call, handler, scopes):
    app, limits = call.app, call.app.limits
    app.metered_calls += 1
    require(app.metered_calls <= limits.monthly_calls, 99991403)
    if scopes and not app.scopes.intersection(scopes):
        link = f"{feishu.url}/app/{app.id}/auth?q={','.join(scopes)}&op_from=openapi&token_type=tenant"
        violations = [{"type": "action_scope_required", "subject": scope} for scope in scopes]
        detail = f"One of the following scopes is required: [{', '.join(scopes)}]. 点击链接申请并开通任一权限：{link}"
        raise Refused(99991672, detail, error={"permission_violations": violations})
    require(app.bot_enabled or call.kind in ("bot", "scopes"), 230006)
    feishu.rates.spend((app, handler), limits.app_per_second, 99991400)
    feishu.rates.spend((app, handler), limits.app_per_minute, 99991400, seconds=60)
