from typing import Any

from rest_framework import serializers

from gonggong.bridges.connections import true_state
from gonggong.bridges.models import Chat, Connection, Delivery, Link
from gonggong.bridges.outbox.outside import KINDS
from gonggong.bridges.platforms import ADAPTERS, abilities_in
from gonggong.bridges.status import chat_label
from gonggong.runs.models import Run
from gonggong.system.http import Shape
from gonggong.system.language import say_reason

MAX_WAIT = 60
HALTED = [Connection.State.STOPPED, Connection.State.EXPIRED, Connection.State.ERROR]
STILL_TRYING = "send_still_trying"


class ConnectionStatusSerializer(Shape):
    id = serializers.CharField()
    platform = serializers.ChoiceField(list(ADAPTERS))
    name = serializers.CharField()
    state = serializers.ChoiceField(Connection.State.choices)
    waiting = serializers.IntegerField()
    held = serializers.IntegerField()


class ActiveRunSerializer(serializers.ModelSerializer[Run]):
    name = serializers.CharField(source="seat.member.name", read_only=True)

    class Meta:
        model = Run
        fields = read_only_fields = ["id", "group", "bot", "name", "requester", "state", "created_at"]


class ControlStatusSerializer(Shape):
    version = serializers.CharField()
    connections = ConnectionStatusSerializer(many=True)
    runs = ActiveRunSerializer(many=True)


class TargetSerializer(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Chat.Kind.choices)
    platform = serializers.ChoiceField(list(ADAPTERS))
    connection = serializers.CharField()
    state = serializers.ChoiceField(Connection.State.choices)
    group = serializers.CharField()
    max_file_bytes = serializers.IntegerField()
    reply_window = serializers.BooleanField(help_text="The platform limits sends, so they may be held.")

    def to_representation(self, link: Link) -> dict[str, Any]:
        chat, abilities = link.chat, abilities_in(link.chat)
        return {
            "id": chat.id,
            "name": chat_label(chat),
            "kind": chat.kind,
            "platform": chat.connection.platform,
            "connection": chat.connection_id,
            "state": true_state(chat.connection),
            "group": link.group_id,
            "max_file_bytes": abilities.max_upload,
            "reply_window": bool(abilities.window),
        }


class WaitSerializer(Shape):
    wait = serializers.IntegerField(min_value=0, max_value=MAX_WAIT, default=10, help_text="Seconds, at most.")


class NewSendSerializer(WaitSerializer):
    target = serializers.CharField(max_length=32)
    kind = serializers.ChoiceField(KINDS, default="auto")
    text = serializers.CharField(trim_whitespace=False, allow_blank=True, default="")
    file = serializers.FileField(required=False, allow_empty_file=True)
    client_id = serializers.CharField(max_length=128, required=False)


class SendSerializer(Shape):
    id = serializers.CharField()
    target = serializers.CharField()
    result = serializers.ChoiceField(["accepted", "held", "failed", "unknown"])
    reason = serializers.CharField(allow_null=True)
    reason_text = serializers.CharField(allow_null=True)
    settled = serializers.BooleanField(help_text="False while the server is still trying.")

    def to_representation(self, delivery: Delivery) -> dict[str, Any]:
        result, reason, settled = delivery.state, delivery.reason, True
        match delivery.state:
            case Delivery.State.SENT:
                result = "accepted"
            case Delivery.State.SKIPPED:
                result, reason = "failed", {"code": "send_lapsed", "params": {}}
            case Delivery.State.PENDING if delivery.chat.connection.state in HALTED:
                result, reason = "held", {"code": "send_connection_down", "params": {}}
            case Delivery.State.PENDING:
                result, reason, settled = "held", reason or {"code": STILL_TRYING, "params": {}}, False
        why = {"reason": reason and reason["code"], "reason_text": reason and say_reason(reason)}
        return {"id": delivery.id, "target": delivery.chat_id, "result": result, **why, "settled": settled}


class NewAskSerializer(Shape):
    group = serializers.CharField(max_length=32)
    bot = serializers.CharField(max_length=32)
    text = serializers.CharField(trim_whitespace=False)
    client_id = serializers.CharField(max_length=128)
