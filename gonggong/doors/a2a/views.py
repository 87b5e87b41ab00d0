from typing import Any

from django.conf import settings
from django.http import JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from gonggong.accounts.authentication import Bearer
from gonggong.bots.models import Bot
from gonggong.system.http import OpenView


def _published(bot_id: str) -> Bot:
    return get_object_or_404(Bot, id=bot_id, publishes_card=True, deleted=False, offered_by=None, owner__is_active=True)


@extend_schema(exclude=True)
class Card(OpenView):
    def get(self, request: Request, bot_id: str) -> JsonResponse:
        bot = _published(bot_id)
        from gonggong.doors.a2a.card import card_of

        origin = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        return JsonResponse(card_of(bot, f"{origin}/a2a/{bot.id}"), headers={"Cache-Control": "private, max-age=60"})


@extend_schema(exclude=True)
class Calls(APIView):
    authentication_classes = [Bearer]
    limited_tokens = {"POST": "read"}  # the methods that write check for themselves

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a stream's client does not accept JSON

    def post(self, request: Request, bot_id: str) -> HttpResponseBase:
        bot = _published(bot_id)
        from gonggong.doors.a2a.rpc import Call

        return Call(request, bot).answer()


urlpatterns = [
    path("a2a/<id:bot_id>", Calls.as_view()),
    path("a2a/<id:bot_id>/.well-known/agent-card.json", Card.as_view()),
]
