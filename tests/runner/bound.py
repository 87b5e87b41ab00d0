"""The other carrier: a whole machine process on this loop, dialling a server whose side the test plays."""

import asyncio
from io import BytesIO

from aiohttp import web
from pydantic import TypeAdapter

from gonggong.machine.binding import Binding
from gonggong.machine.process import MachineProcess
from gonggong.protocol import link
from gonggong.protocol.base import Problem
from gonggong.protocol.limits import read_report
from gonggong.protocol.tools import ToolCall
from gonggong.system.db import new_id

FRAMES, TOOL_CALLS = TypeAdapter(link.FromMachine), TypeAdapter(ToolCall)


class BoundRunner:
    """Used as a Runner is."""

    def __init__(self, data, report, server):
        self.data, self.report, self.server = data, report, server
        self.outgoing, self.orders, self.calls, self.parcels = asyncio.Queue(), [], {}, {}
        self.stop, self.caught_up = asyncio.Event(), asyncio.Event()

    async def start(self):
        app, root = web.Application(client_max_size=64 * 2**20), "/api/v1/machine"
        app.router.add_get(f"{root}/socket", self._socket)
        app.router.add_post(f"{root}/parcels", self._leave_parcel)
        app.router.add_get(f"{root}/parcels/{{id}}", self._collect_parcel)
        app.router.add_post(f"{root}/runs/{{run}}/tools", self._use_tool)
        app.router.add_post(f"{root}/runs/{{run}}/files", self._upload)
        app.router.add_get(f"{root}/runs/{{run}}/files/{{file}}", self._download)
        self.web = web.AppRunner(app, shutdown_timeout=0.1)
        await self.web.setup()
        await web.TCPSite(self.web, "127.0.0.1", 0).start()
        binding = Binding(url=f"http://127.0.0.1:{self.web.addresses[0][1]}", token="ggm_sample-token")
        self.process = asyncio.create_task(MachineProcess(self.data, binding).run(self.stop))
        await self.caught_up.wait()

    def accept(self, order):
        """Orders given together cross together, as those do that have waited on a server."""
        if not self.orders:
            self.outgoing.put_nowait(None)
        self.orders.append((new_id(), order))

    async def answer(self, call):
        self.calls[call_id := new_id()] = asyncio.get_running_loop().create_future()
        self.outgoing.put_nowait(link.Asked(id=call_id, call=call))
        answered = await self.calls[call_id]
        if answered.problem:
            raise Problem(answered.problem.code, **answered.problem.params)
        return call.answered_with().model_validate(answered.answer)

    async def close(self):
        if not self.stop.is_set():
            self.stop.set()
            await self.process
            await self.web.cleanup()

    async def _socket(self, request):
        socket = web.WebSocketResponse(max_msg_size=2**20)  # daphne's limit
        await socket.prepare(request)
        link.Hello.model_validate_json(await socket.receive_str())
        await socket.send_str(link.Welcome().model_dump_json())
        sending = asyncio.create_task(self._send(socket))
        async for message in socket:
            frame = FRAMES.validate_json(message.data)
            self._hear(FRAMES.validate_json(self.parcels.pop(frame.id)) if frame.type == "parcel" else frame)
        sending.cancel()
        return socket

    def _hear(self, frame):
        match frame:
            case link.Reports():
                for text in frame.reports:
                    self.report(read_report(text))
                self.outgoing.put_nowait(link.Stored(through=frame.through))
            case link.Answered():
                self.calls[frame.id].set_result(frame)
            case link.Heartbeat():
                self.outgoing.put_nowait(frame)
            case link.CaughtUp():
                self.caught_up.set()

    async def _send(self, socket):
        while True:
            if not (frame := await self.outgoing.get()):
                frame, self.orders = link.Orders(orders=self.orders), []
            if len((text := frame.model_dump_json()).encode()) > link.MAX_FRAME:
                self.parcels[parcel := new_id()] = text
                text = link.Parcel(id=parcel).model_dump_json()
            await socket.send_str(text)

    async def _leave_parcel(self, request):
        self.parcels[parcel := new_id()] = await request.text()
        return web.json_response({"id": parcel})

    async def _collect_parcel(self, request):
        return web.json_response(text=self.parcels.pop(request.match_info["id"]))

    async def _use_tool(self, request):
        answer = await self.server.use_tool(request.match_info["run"], TOOL_CALLS.validate_json(await request.read()))
        return web.json_response(answer.model_dump())

    async def _upload(self, request):
        content = BytesIO(await request.read())
        answer = await self.server.upload(request.match_info["run"], request.query["name"], content)
        return web.json_response(answer.model_dump())

    async def _download(self, request):
        try:
            await self.server.download(
                *request.match_info.values(), body := BytesIO(), as_image="image" in request.query
            )
        except Problem as problem:
            return web.json_response({"code": problem.reason.code}, status=400)
        return web.Response(body=body.getvalue())
