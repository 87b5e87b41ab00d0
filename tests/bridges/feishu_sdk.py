"""Runs in the vendor SDK's own environment, against the fake whose address it is given.

It reads a JSON list a line, a function's name and its arguments, and prints what the SDK made of the fake's answers.
"""

import io
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import lark_oapi as lark
from lark_oapi.api.cardkit import v1 as cardkit
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

URL, APP_ID, SECRET = sys.argv[1:]
client = lark.Client.builder().app_id(APP_ID).app_secret(SECRET).domain(URL).build()
lark.logger.handlers[0].setStream(sys.stderr)
printing = threading.Lock()


def tell(value):
    with printing:
        print(json.dumps(json.loads(lark.JSON.marshal(value))), flush=True)


def in_background(function):
    threading.Thread(target=function, daemon=True).start()


def build(kind, fields):
    builder = kind.builder()
    for name, value in fields.items():
        getattr(builder, name)(value)
    return builder.build()


def call(name, parameters, body):
    """`name` is such as "message.create". The SDK's typed models keep only the fields that they know."""
    resource, verb = name.split(".")
    models, service = (cardkit, client.cardkit.v1) if resource.startswith("card") else (im, client.im.v1)
    request = f"{verb}_{resource}_request".title().replace("_", "")
    if body:
        body |= {key: io.BytesIO(bytes.fromhex(body[key])) for key in ("file", "image") if key in body}
        parameters["request_body"] = build(getattr(models, request + "Body"), body)
    response = getattr(getattr(service, resource), verb)(build(getattr(models, request), parameters))
    if file := getattr(response, "file", None):
        return {"code": response.code, "data": {"name": response.file_name, "hex": file.read().hex()}}
    return {"code": response.code, "data": getattr(response, "data", None), "log_id": response.get_log_id()}


def dispatcher(encrypt_key, token):
    def clicked(click):
        tell(click.event)
        card = {"schema": "2.0", "body": {"elements": [{"tag": "markdown", "content": "Decided"}]}}
        answer = {"toast": {"type": "success", "content": "已允许"}, "card": {"type": "raw", "data": card}}
        return P2CardActionTriggerResponse(answer)

    builder = lark.EventDispatcherHandler.builder(encrypt_key, token).register_p2_card_action_trigger(clicked)
    for kind in ("message_receive", "message_recalled", "message_reaction_created", "chat_member_bot_added"):
        getattr(builder, f"register_p2_im_{kind}_v1")(lambda received: tell(received.event))
    return builder.build()


def connect():
    in_background(lark.ws.Client(APP_ID, SECRET, event_handler=dispatcher("", ""), domain=URL).start)
    return "connecting"


def serve_webhook(encrypt_key, token):
    events = dispatcher(encrypt_key, token)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = lark.RawRequest()
            request.uri, request.headers = self.path, dict(self.headers)
            request.body = self.rfile.read(int(self.headers["Content-Length"]))
            response = events.do(request)
            self.send_response(response.status_code)
            self.end_headers()
            self.wfile.write(response.content)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    in_background(server.serve_forever)
    return f"http://127.0.0.1:{server.server_port}/events"


def register(lark_url, addons):
    return lark.register_app(tell, domain=URL, lark_domain=lark_url, addons=addons, app_preset={"name": "{user}的助手"})


for line in sys.stdin:
    function, *arguments = json.loads(line)
    tell({each.__name__: each for each in (call, connect, serve_webhook, register)}[function](*arguments))
