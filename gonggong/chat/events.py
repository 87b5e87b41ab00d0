"""Renders stored events, from their objects as they now stand."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework.serializers import Serializer

from gonggong.bots.models import Seat
from gonggong.bots.serializers import SeatSerializer
from gonggong.chat.serializers import MessageSerializer, messages_to_render
from gonggong.groups.models import Event, Member
from gonggong.groups.serializers import GroupSerializer, MemberSerializer, groups_to_render
from gonggong.runs.ask_serializers import ApprovalSerializer, QuestionSerializer
from gonggong.runs.models import Approval, Question
from gonggong.runs.serializers import RunSerializer, runs_to_render

# By the first word of an event's type.
SUBJECTS: dict[str, tuple[Callable[[], QuerySet[Any]], Serializer[Any]]] = {
    "message": (messages_to_render, MessageSerializer()),
    "run": (runs_to_render, RunSerializer()),
    "approval": (lambda: Approval.objects.select_related("run__seat__member", "run__requester"), ApprovalSerializer()),
    "question": (Question.objects.all, QuestionSerializer()),
    "seat": (lambda: Seat.objects.select_related("member", "bot__machine", "workspace"), SeatSerializer()),
    "member": (Member.objects.all, MemberSerializer()),
    "group": (groups_to_render, GroupSerializer()),
}


def render_events(events: list[Event]) -> list[dict[str, Any]]:
    wanted = defaultdict(set)
    for event in events:
        wanted[event.type.partition(".")[0]].add(event.ref)
    data: dict[str, Any] = {}
    for subject, refs in wanted.items():
        rows, serializer = SUBJECTS[subject]
        data |= {row.id: serializer.to_representation(row) for row in rows().filter(id__in=refs)}
    # An event whose object retention has deleted still fills its place, so that clients see no gap.
    return [
        {"type": e.type if e.ref in data else "gone", "group": e.group_id, "seq": e.seq, "data": data.get(e.ref, {})}
        for e in events
    ]
