import re
import sys

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET
from gonggong.groups import search
from gonggong.groups.access import memberships
from gonggong.groups.models import SearchEntry
from gonggong.groups.serializers import AuthorSerializer
from gonggong.system.http import PageQuery, Shape, read_query

LEAD, SNIPPET = 30, 160  # characters before the hit, and in all


class SearchQuery(PageQuery):
    q = serializers.CharField(max_length=200, allow_blank=True)
    group = serializers.CharField(required=False)
    kind = serializers.ChoiceField(SearchEntry.Kind.choices, required=False)
    cursor = serializers.IntegerField(min_value=0, max_value=sys.maxsize, default=sys.maxsize)  # type: ignore[assignment]


class HitSerializer(serializers.ModelSerializer[SearchEntry]):
    id = serializers.CharField(source="ref", read_only=True)
    group = serializers.CharField(source="message.group_id", read_only=True)
    author = AuthorSerializer(source="message.author", read_only=True)
    created_at = serializers.DateTimeField(source="message.created_at", read_only=True)
    snippet = serializers.SerializerMethodField()

    class Meta:
        model = SearchEntry
        fields = read_only_fields = ["kind", "id", "group", "message", "author", "created_at", "snippet"]

    def get_snippet(self, entry: SearchEntry) -> str:
        if entry.kind == SearchEntry.Kind.FILE:
            return next((file.name for file in entry.message.attachments.all() if file.id == entry.ref), "")
        text = entry.message.text
        hit = re.search(re.escape(self.context["q"].split()[0]), text, re.IGNORECASE)
        start = max(0, hit.start() - LEAD) if hit else 0
        return ("…" if start else "") + " ".join(text[start : start + SNIPPET].split())


class HitsSerializer(Shape):
    results = HitSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class Search(APIView):
    limited_tokens = MAY_GET

    @extend_schema(parameters=[SearchQuery], responses=HitsSerializer)
    def get(self, request: Request) -> Response:
        user, query = caller(request), read_query(SearchQuery, request)
        groups = memberships(user).filter(**{"group_id": query["group"]} if "group" in query else {})
        limit = query["limit"]
        ids = search.find(
            query["q"], groups.values_list("group_id", flat=True), query.get("kind"), query["cursor"], limit + 1
        )
        entries = (
            SearchEntry.objects.filter(id__in=ids[:limit])
            .exclude(message__hidden=True, message__author__user=user)
            .select_related("message__author")
            .order_by("-id")
        )
        page = {"results": entries, "next": ids[limit - 1] if len(ids) > limit else None}
        return Response(HitsSerializer(page, context=query).data)


urlpatterns = [path("search", Search.as_view())]
