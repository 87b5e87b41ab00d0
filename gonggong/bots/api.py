"""Machines and their agents. Bots and seats touch runs, so their views are in `chat`."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.bots import machines
from gonggong.bots.models import Machine
from gonggong.bots.serializers import CredentialsSerializer, MachineSerializer
from gonggong.protocol.calls import Call, InstallAgent, ListAgents, SetUpAgent
from gonggong.protocol.reports import Inventory
from gonggong.system.http import IsAdmin, read


class Machines(ListAPIView[Machine]):
    serializer_class = MachineSerializer
    queryset = Machine.objects.order_by("id")

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset) or []
        for machine in page:
            if machines.is_online(machine.id):  # an agent may have been installed by hand since its last report
                machines.ask_about_agents(machine, ListAgents())
        return page


def _call(machine_id: str, call: Call[Inventory]) -> Response:
    machine = get_object_or_404(Machine, id=machine_id, kind=Machine.Kind.HOSTED)
    machines.ask_about_agents(machine, call)
    return Response(MachineSerializer(machine).data)


class AgentInstall(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(request=None, responses=MachineSerializer)
    def post(self, request: Request, machine_id: str, agent: str) -> Response:
        return _call(machine_id, InstallAgent(agent=agent))


class AgentSetup(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(request=CredentialsSerializer, responses=MachineSerializer)
    def post(self, request: Request, machine_id: str, agent: str) -> Response:
        return _call(machine_id, SetUpAgent(agent=agent, **read(CredentialsSerializer, request)))


urlpatterns = [
    path("machines", Machines.as_view()),
    path("machines/<id:machine_id>/agents/<str:agent>/install", AgentInstall.as_view()),
    path("machines/<id:machine_id>/agents/<str:agent>/setup", AgentSetup.as_view()),
]
