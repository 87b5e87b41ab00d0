"""Runs in qqbot-agent-sdk's own environment, against the fake whose address it is given.

It reads a JSON list a line, a function's name and its arguments, and prints what the SDK made of the fake's answers.
The SDK fixes its host for set-up by QR code, so that is not used.
"""

import asyncio
import json
import os
import sys
from dataclasses import asdict
from importlib import import_module

import httpx

URL, APP_ID, SECRET = sys.argv[1:]
os.environ |= {"QQ_API_BASE": URL, "QQ_TOKEN_URL": f"{URL}/app/getAppAccessToken"}  # which it reads on import
approval, client, dto, parser, media, websocket = (
    import_module(f"qqbot_agent_sdk.{name}")
    for name in ("approval", "api_client", "dto", "event_parser", "media_loader", "websocket")
)
api, http, heard, session = client.QQApiClient(APP_ID, SECRET), httpx.AsyncClient(), asyncio.Queue(), [None, None]
api.setup(http)


async def on_message(kind, data):
    heard.put_nowait(asdict(parser.EventParser.parse(kind, data)))


async def on_click(kind, data):
    click = dto.parse_interaction_event(data)
    await api.acknowledge_interaction(click.id)
    heard.put_nowait([click.chat_id, click.operator_openid, click.data.resolved.button_data])


def set_session(*place):
    session[:] = place


async def listen():
    ignored = ["on_connected", "on_disconnected", "on_fatal_error", "set_heartbeat_interval", "fail_pending"]
    callbacks = websocket.WSCallbacks(
        on_message_event=on_message,
        on_interaction_event=on_click,
        get_token=api.ensure_token_sync,
        clear_token=api.clear_token,
        get_gateway_url=api.get_gateway_url_sync,
        get_session=lambda: session,
        set_session=set_session,
        **dict.fromkeys(ignored, lambda *_: None),
    )
    websocket.QQWebSocket(callbacks).start(await api.get_gateway_url(), asyncio.get_running_loop())


async def send(scope, chat, text, reply_to=None, number=1):
    """The SDK would pick `msg_seq` at random, and now and then the same twice."""
    message = api.build_text_body(text, reply_to, markdown=scope == "group" or bool(reply_to))
    message.msg_seq = number
    return await getattr(api, f"post_{scope}_message")(chat, message)


async def ask(chat, command):
    request = approval.ApprovalRequest("sample", "", command_preview=command)
    return await approval.ApprovalSender(api).send("group", chat, request)


async def send_file(chat, path):
    info = await media.MediaUploader(api, http).upload("group", chat, path, 4)
    return await api.post_group_message(chat, dto.MessageToCreate(msg_type=7, media=dto.MediaInfo(info)))


async def main():
    functions = {"listen": listen, "receive": heard.get, "send": send, "ask": ask, "send_file": send_file}
    while line := await asyncio.to_thread(sys.stdin.readline):
        function, *arguments = json.loads(line)
        try:
            print(json.dumps(await functions[function](*arguments)), flush=True)
        except RuntimeError as error:
            print(json.dumps(str(error).rpartition(": ")[2]), flush=True)


asyncio.run(main())
