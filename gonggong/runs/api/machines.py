"""Machines, their agents and the codes that bind them. Revoking one ends runs, so their views are here."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bots import binding, machines
from gonggong.bots.code_serializers import MachineCodeSerializer, NewMachineCodeSerializer, with_command
from gonggong.bots.models import Machine
from gonggong.bots.serializers import CredentialsSerializer, MachineSerializer
from gonggong.protocol.calls import Call, InstallAgent, ListAgents, SetUpAgent
from gonggong.protocol.reports import Inventory
from gonggong.runs.presence import revoke_machine
from gonggong.system.errors import Refusal
from gonggong.system.http import read


def _visible(request: Request, machine_id: str) -> Machine:
    return get_object_or_404(binding.visible_machines(caller(request)), id=machine_id)


def _managed(request: Request, machine_id: str) -> Machine:
    """A bound machine by its owner or an admin, a hosted one by an admin."""
    machine, user = _visible(request, machine_id), caller(request)
    if not user.is_admin and machine.owner != user:
        raise Refusal(403, "admin_only")
    return machine


def _equipped(request: Request, machine_id: str) -> Machine:
    """Not even an admin puts a program or a key on someone else's computer."""
    machine = _managed(request, machine_id)
    if machine.owner and machine.owner != caller(request):
        raise Refusal(403, "machine_not_yours")
    return machine


class Machines(ListAPIView[Machine]):
    serializer_class = MachineSerializer

    def get_queryset(self) -> QuerySet[Machine]:
        return binding.visible_machines(caller(self.request)).order_by("id")

    def paginate_queryset(self, queryset: Any) -> Any:
        """An agent may have been installed by hand. A bound machine, which may be slow to answer, says so unasked."""
        page = super().paginate_queryset(queryset) or []
        for machine in page:
            if machine.kind == Machine.Kind.HOSTED and machines.is_online(machine.id):
                with suppress(Refusal):  # a worker that was just killed must not take the list with it
                    machines.ask_about_agents(machine, ListAgents())
        return page


class OneMachine(APIView):
    serializer_class = MachineSerializer

    def get(self, request: Request, machine_id: str) -> Response:
        return Response(MachineSerializer(_visible(request, machine_id)).data)

    def patch(self, request: Request, machine_id: str) -> Response:
        machine = _managed(request, machine_id)
        binding.rename(machine, read(MachineSerializer, request).get("name", machine.name))
        return Response(MachineSerializer(machine).data)

    def delete(self, request: Request, machine_id: str) -> Response:
        machine = _managed(request, machine_id)
        if machine.kind == Machine.Kind.HOSTED:
            raise Refusal(409, "machine_is_hosted")
        revoke_machine(machine, caller(request))
        return Response(status=204)


def _call(machine: Machine, call: Call[Inventory]) -> Response:
    machines.ask_about_agents(machine, call)
    return Response(MachineSerializer(machine).data)


class AgentInstall(APIView):
    @extend_schema(request=None, responses=MachineSerializer)
    def post(self, request: Request, machine_id: str, agent: str) -> Response:
        return _call(_equipped(request, machine_id), InstallAgent(agent=agent))


class AgentSetup(APIView):
    @extend_schema(request=CredentialsSerializer, responses=MachineSerializer)
    def post(self, request: Request, machine_id: str, agent: str) -> Response:
        return _call(_equipped(request, machine_id), SetUpAgent(agent=agent, **read(CredentialsSerializer, request)))


class MachineCodes(APIView):
    @extend_schema(request=None, responses={201: NewMachineCodeSerializer})
    def post(self, request: Request) -> Response:
        url = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        return Response(with_command(*binding.create_code(caller(request)), url), status=201)


class OneMachineCode(APIView):
    @extend_schema(responses=MachineCodeSerializer)
    def get(self, request: Request, code_id: str) -> Response:
        return Response(MachineCodeSerializer(get_object_or_404(caller(request).machine_codes, id=code_id)).data)


urlpatterns = [
    path("machines", Machines.as_view()),
    path("machines/<id:machine_id>", OneMachine.as_view()),
    path("machines/<id:machine_id>/agents/<str:agent>/install", AgentInstall.as_view()),
    path("machines/<id:machine_id>/agents/<str:agent>/setup", AgentSetup.as_view()),
    path("machine-codes", MachineCodes.as_view()),
    path("machine-codes/<id:code_id>", OneMachineCode.as_view()),
]
