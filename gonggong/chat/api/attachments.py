import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from django.db.models import Q
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET, MAY_POST
from gonggong.groups import attachments
from gonggong.groups.access import membership, memberships
from gonggong.groups.models import Attachment
from gonggong.groups.serializers import AttachmentSerializer
from gonggong.system.http import Shape, read
from gonggong.system.parsing import content_length

CHUNK = 64 * 1024
ENVELOPE = 64 * 1024  # room for the multipart headers around a file of the largest size


class UploadSerializer(Shape):
    file = serializers.FileField(allow_empty_file=True)


class Uploads(APIView):
    limited_tokens = MAY_POST
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadSerializer, responses={201: AttachmentSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        uploader = membership(caller(request), group_id)
        attachments.check_size(content_length(request) - ENVELOPE)
        with read(UploadSerializer, request)["file"] as file:
            return Response(AttachmentSerializer(attachments.store(uploader, file.name, file.file)).data, status=201)


async def _chunks(stored: Path) -> AsyncIterator[bytes]:
    """Asynchronous, because Django would gather an ordinary iterator into one list."""
    with stored.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, CHUNK):
            yield chunk


class Download(APIView):
    """An original is never given a type that a browser would run. The copies are pictures that we encoded."""

    limited_tokens = MAY_GET
    variant = "original"

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # an <img> does not accept JSON

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, attachment_id: str) -> StreamingHttpResponse:
        user = caller(request)
        visible = Attachment.objects.filter(Q(message__isnull=False) | Q(uploader__user=user))
        attachment = get_object_or_404(visible, id=attachment_id, group__in=memberships(user).values("group"))
        if not (stored := attachments.stored_file(attachment.id, self.variant)).exists():
            raise Http404
        original = self.variant == "original"
        headers = {
            "Content-Type": "application/octet-stream" if original else attachment.image_type,
            "Content-Length": str(stored.stat().st_size),
            "Content-Disposition": content_disposition_header(original, attachment.name),
            "Content-Security-Policy": "sandbox; default-src 'none'",
            "Cache-Control": "private, max-age=3600",
        }
        return StreamingHttpResponse(_chunks(stored), headers=headers)


urlpatterns = [
    path("groups/<id:group_id>/attachments", Uploads.as_view()),
    path("attachments/<id:attachment_id>", Download.as_view()),
    path("attachments/<id:attachment_id>/preview", Download.as_view(variant="preview")),
    path("attachments/<id:attachment_id>/thumbnail", Download.as_view(variant="thumbnail")),
]
