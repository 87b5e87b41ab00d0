from dataclasses import asdict
from typing import Any, get_args

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.system.errors import Refusal
from gonggong.system.http import IsAdmin, Shape, guarded, read
from gonggong.system.language import say
from gonggong.system.parameters import PARAMETERS, Topic, parameters, set_parameters


class ParametersSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {p.name: serializers.IntegerField(min_value=p.minimum, max_value=p.maximum) for p in PARAMETERS}


class OverridesSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {
            p.name: serializers.IntegerField(min_value=p.minimum, max_value=p.maximum, allow_null=True)
            for p in PARAMETERS
            if p.per_group
        }


def read_values(shape: type[Shape], request: Request, code_if_unknown: str) -> dict[str, Any]:
    values = read(shape, request)
    if unknown := sorted(set(request.data) - set(values)):
        raise Refusal(400, code_if_unknown, name=unknown[0][:100])
    return values


class ParameterDefinitionSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        words = {name: serializers.CharField() for name in ("name", "label", "meaning")}
        numbers = {name: serializers.IntegerField() for name in ("default", "minimum", "maximum")}
        return (
            words
            | numbers
            | {"topic": serializers.ChoiceField(get_args(Topic)), "per_group": serializers.BooleanField()}
        )


class ParameterDefinitionsSerializer(Shape):
    results = ParameterDefinitionSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class Parameters(APIView):
    get_permissions = guarded(PATCH=IsAdmin)

    @extend_schema(responses=ParametersSerializer)
    def get(self, request: Request) -> Response:
        return Response(parameters())

    @extend_schema(request=ParametersSerializer, responses=ParametersSerializer)
    def patch(self, request: Request) -> Response:
        set_parameters(read_values(ParametersSerializer, request, "unknown_parameter"), request.user)
        return Response(parameters())


class ParameterDefinitions(APIView):
    @extend_schema(responses=ParameterDefinitionsSerializer)
    def get(self, request: Request) -> Response:
        results = [
            asdict(p) | {"label": say(f"{p.name}_label"), "meaning": say(f"{p.name}_meaning")} for p in PARAMETERS
        ]
        return Response({"results": results, "next": None})


urlpatterns = [
    path("parameters", Parameters.as_view()),
    path("parameters/definitions", ParameterDefinitions.as_view()),
]
