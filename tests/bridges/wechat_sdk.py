"""Runs in wechatbot-sdk's own environment, against the fake whose address is in the credentials that it is given.

It reads a JSON list a line, a function's name and its arguments, and prints what the SDK made of the fake's answers.
The SDK fixes its hosts for logging in and for media, so neither is used, and a stale token must not start a login.
"""

import asyncio
import json
import sys

from wechatbot import ApiError, WeChatBot, auth, client, protocol

URL, CREDENTIALS = sys.argv[1:]
auth.FIXED_QR_BASE_URL = client.CDN_BASE_URL = protocol.CDN_BASE_URL = URL
bot, heard, tasks = WeChatBot(base_url=URL, cred_path=CREDENTIALS), asyncio.Queue(), []
bot.on_message(heard.put_nowait)


async def listen():
    tasks.append(asyncio.create_task(bot.start()))


async def receive():
    message = await heard.get()
    return {
        "id": str(message.raw["message_id"]),
        "user": message.user_id,
        "type": message.type,
        "text": message.text,
        "at": message.timestamp.timestamp(),
        "quoted": message.quoted_message and message.quoted_message.text,
        "files": [[file.file_name, file.size, file.md5] for file in message.files],
        "keys": [len(client.decode_aes_key(each.media.aes_key)) for each in message.files + message.videos],
    }


async def main():
    await bot.login()
    functions = {"listen": listen, "receive": receive, "send": bot.send, "type": bot.send_typing}
    while line := await asyncio.to_thread(sys.stdin.readline):
        function, *arguments = json.loads(line)
        try:
            print(json.dumps(await functions[function](*arguments)), flush=True)
        except ApiError as error:
            print(json.dumps({"error": error.errcode, "stale": error.is_session_expired}), flush=True)


asyncio.run(main())
