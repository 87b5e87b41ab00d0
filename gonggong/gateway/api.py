"""What a computer asks by HTTP: first with its code, then with its token. None of it is for people or the schema."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import path
from pydantic import TypeAdapter, ValidationError
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from gonggong.bots import binding, machines
from gonggong.bots.models import Machine, MachineCode
from gonggong.gateway import parcels
from gonggong.gateway.wheel import own_wheel
from gonggong.groups.attachments import MEGABYTE
from gonggong.protocol.link import MAX_PARCEL
from gonggong.protocol.tools import ToolCall
from gonggong.runs.presence import revoke_machine
from gonggong.system.errors import Refusal
from gonggong.system.http import OpenView, Shape, read, read_query
from gonggong.system.parameters import parameters
from gonggong.system.parsing import content_length
from gonggong.tools import actions

TOOL_CALLS: TypeAdapter[ToolCall] = TypeAdapter(ToolCall)


def bearer(request: HttpRequest) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _code(request: Request) -> MachineCode:
    return binding.find_code(bearer(request), request.META.get("REMOTE_ADDR", ""))


class MachineView(OpenView):
    schema = None

    @property
    def machine(self) -> Machine:
        return binding.find_machine(bearer(self.request))


class Installer(MachineView):
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(Path(__file__).with_name("installer.py").read_bytes(), "text/plain; charset=utf-8")


class Wheel(MachineView):
    def get(self, request: Request) -> FileResponse:
        _code(request)
        name, content = own_wheel()
        return FileResponse(content, as_attachment=True, filename=name)


class BindingSerializer(Shape):
    name = serializers.CharField(max_length=255)
    token = serializers.CharField(max_length=100, allow_blank=True, default="")  # from an earlier binding


class Binding(MachineView):
    def post(self, request: Request) -> Response:
        code, body = _code(request), read(BindingSerializer, request)
        machine, token = binding.bind(code, body["name"], body["token"])
        return Response({"token": token, "name": machine.name, "owner": code.owner.username}, status=201)

    def get(self, request: Request) -> Response:
        machine = self.machine
        bots = machine.bot_set.filter(deleted=False).order_by("id").values_list("name", flat=True)
        about = {"name": machine.name, "owner": machine.owner and machine.owner.username, "bots": list(bots)}
        return Response(about | {"online": machines.is_online(machine.id)})

    def delete(self, request: Request) -> Response:
        machine = self.machine
        assert machine.owner, "only a bound machine has a token"
        revoke_machine(machine, machine.owner)
        return Response(status=204)


class Parcels(MachineView):
    def post(self, request: Request) -> Response:
        machine = self.machine
        if content_length(request) > MAX_PARCEL:
            raise Refusal(413, "body_too_large", limit=MAX_PARCEL)
        if "\0" in (frame := request._request.read(MAX_PARCEL).decode(errors="replace")):
            raise Refusal(400, "invalid_text")
        return Response({"id": parcels.leave(machine.id, frame)}, status=201)


class OneParcel(MachineView):
    def get(self, request: Request, parcel_id: str) -> HttpResponse:
        return HttpResponse(parcels.collect(self.machine.id, parcel_id), "application/json")


class Tools(MachineView):
    def post(self, request: Request, run_id: str) -> Response:
        machine = self.machine
        try:
            call = TOOL_CALLS.validate_python(request.data)
        except ValidationError:
            raise Refusal(400, "bad_request") from None
        return Response(actions.use_tool(machine.id, run_id, call).model_dump())


class UploadQuery(Shape):
    name = serializers.CharField(max_length=1000, trim_whitespace=False)


class Files(MachineView):
    def post(self, request: Request, run_id: str) -> Response:
        machine, name = self.machine, read_query(UploadQuery, request)["name"]
        with TemporaryFile() as content:
            if content_length(request) > parameters()["max_attachment_mb"] * MEGABYTE:
                content.truncate(content_length(request))  # only its size is looked at, to word the refusal
            else:
                shutil.copyfileobj(request._request, content)
            return Response(actions.upload(machine.id, run_id, name, content).model_dump())


class OneFile(MachineView):
    def get(self, request: Request, run_id: str, file_id: str) -> Any:
        stored = actions.attached_file(self.machine.id, run_id, file_id, as_image="image" in request.query_params)
        try:
            return FileResponse(stored.open("rb"), content_type="application/octet-stream")
        except FileNotFoundError:
            raise Refusal(404, "not_found") from None


urlpatterns = [
    path("machine/installer", Installer.as_view()),
    path("machine/wheel", Wheel.as_view()),
    path("machine/binding", Binding.as_view()),
    path("machine/parcels", Parcels.as_view()),
    path("machine/parcels/<id:parcel_id>", OneParcel.as_view()),
    path("machine/runs/<id:run_id>/tools", Tools.as_view()),
    path("machine/runs/<id:run_id>/files", Files.as_view()),
    path("machine/runs/<id:run_id>/files/<id:file_id>", OneFile.as_view()),
]
