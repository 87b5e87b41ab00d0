from typing import Any

import segno
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.bridges import people
from gonggong.bridges.connections import ACCESS, true_state
from gonggong.bridges.contract.failures import SignedOut
from gonggong.bridges.models import Chat, Connection, Delivery, Identity
from gonggong.bridges.platforms import ADAPTERS, credentials_of
from gonggong.system.http import ReasonCode, ReasonText, Shape
from gonggong.system.names import NameField

State = Connection.State


def qr_code(url: str) -> str:
    return str(segno.make(url, micro=False).svg_data_uri(border=4, light="#fff", omitsize=True))


class ScanSerializer(Shape):
    url = serializers.CharField()
    qr = serializers.CharField(help_text="An image, as a data: address.")
    wants_pin = serializers.BooleanField()
    for_guest = serializers.BooleanField()


class ConnectionSerializer(serializers.ModelSerializer[Connection]):
    platform = serializers.ChoiceField(list(ADAPTERS), read_only=True)
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")
    scan = serializers.SerializerMethodField()
    settings = serializers.SerializerMethodField()
    waiting = serializers.SerializerMethodField()
    held = serializers.SerializerMethodField()
    users, groups, admins, approvers = (
        serializers.ListField(child=serializers.CharField(), read_only=True) for _ in range(4)
    )

    class Meta:
        model = Connection
        fields = read_only_fields = [
            *["id", "platform", "name", "owner", "account", "settings", "state", "reason", "reason_text", "scan"],
            *["received", "sent", "failed", "waiting", "held", "last_event_at", "created_at", *ACCESS],
        ]

    def to_representation(self, connection: Connection) -> dict[str, Any]:
        connection.state = true_state(connection)
        return super().to_representation(connection)

    @extend_schema_field(ScanSerializer(allow_null=True))
    def get_scan(self, connection: Connection) -> dict[str, Any] | None:
        scan = connection.scan
        if connection.state != State.AWAITING_SCAN or not (scan and scan.get("url")):
            return None
        flags = {name: bool(scan.get(name)) for name in ("wants_pin", "for_guest")}
        return {"url": scan["url"], "qr": qr_code(scan["url"]), **flags}

    def get_settings(self, connection: Connection) -> dict[str, str]:
        """The credentials that are no secret."""
        try:
            credentials = credentials_of(connection)
        except SignedOut:
            return {}
        fields = type(credentials).model_fields
        return {name: str(value) for name, value in credentials.model_dump().items() if fields[name].repr}

    def get_waiting(self, connection: Connection) -> int:
        return Delivery.objects.filter(chat__connection=connection, due__isnull=False).count()

    def get_held(self, connection: Connection) -> int:
        return Delivery.objects.filter(chat__connection=connection, due__isnull=False, state="held").count()


def _ids() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), max_length=5000, required=False)


CREDENTIALS = ["app_id", "app_secret", "mode", "verification_token", "encrypt_key", "bot_token", "bot_id", "user_id"]


class ConnectionChangesSerializer(Shape):
    name = NameField(mentionable=False, required=False)
    allow_all = serializers.BooleanField(required=False)
    pairing = serializers.BooleanField(required=False)
    users, groups, admins, approvers = (_ids() for _ in range(4))

    def get_fields(self) -> dict[str, Any]:
        texts = {name: serializers.CharField(max_length=2000, required=False, allow_blank=True) for name in CREDENTIALS}
        return super().get_fields() | texts


class NewConnectionSerializer(ConnectionChangesSerializer):
    platform = serializers.ChoiceField(list(ADAPTERS))
    for_guest = serializers.BooleanField(required=False, help_text="Whoever scans becomes a guest.")


class CheckupSerializer(Shape):
    ok = serializers.BooleanField()
    name = serializers.CharField()
    problems = serializers.ListField(child=serializers.CharField())
    invite_qr = serializers.CharField(allow_null=True)


class ChatSerializer(serializers.ModelSerializer[Chat]):
    class Meta:
        ref_name = "RemoteChat"
        model = Chat
        fields = read_only_fields = ["id", "connection", "remote_id", "kind", "name"]


class IdentitySerializer(serializers.ModelSerializer[Identity]):
    name = serializers.SerializerMethodField()
    platform = serializers.ChoiceField(list(ADAPTERS), source="connection.platform", read_only=True)
    connection_name = serializers.CharField(source="connection.name", read_only=True)

    class Meta:
        model = Identity
        fields = read_only_fields = ["id", "connection", "connection_name", "platform", "remote_id", "name", "user"]

    def get_name(self, identity: Identity) -> str:
        return people.display_name(identity)


class PairingSerializer(IdentitySerializer):
    code = serializers.CharField(source="pairing_code", read_only=True)
    expires_at = serializers.DateTimeField(source="pairing_until", read_only=True)

    class Meta(IdentitySerializer.Meta):
        fields = [*IdentitySerializer.Meta.fields, "code", "expires_at"]
