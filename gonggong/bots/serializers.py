import re
from importlib.metadata import version
from typing import Any, get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import LIMITS, Bot, Grant, Machine, Seat, Workspace
from gonggong.groups.models import Door
from gonggong.protocol.policy import DenyRule
from gonggong.system.http import ReasonCode, ReasonText, Shape
from gonggong.system.language import say
from gonggong.system.names import NameField
from gonggong.system.time_zones import TimeZoneField
from gonggong.system.wording import catalogue

AGENT_SOURCES = ["builtin", "catalogue", "custom"]
AGENT_STATES = ["missing", "installing", "installed"]


class AgentSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:  # `label` and `source` are taken as attribute names
        return {
            **{name: serializers.CharField() for name in ("name", "label", "version", "provider", "model")},
            "source": serializers.ChoiceField(AGENT_SOURCES),
            "state": serializers.ChoiceField(AGENT_STATES),
            "installable": serializers.BooleanField(),
            "signed_in": serializers.BooleanField(allow_null=True),
            "providers": serializers.ListField(child=serializers.CharField()),
            "unasked_text": ReasonText(source="unasked"),
            "problem_text": ReasonText(source="problem"),
        }


class ProviderSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("name", "label", "base_url", "model")}

    def to_representation(self, provider: dict[str, str]) -> dict[str, Any]:
        code = f"{provider['name']}_label"  # a brand's name needs no wording
        return super().to_representation(provider | ({"label": say(code)} if code in catalogue() else {}))


class MachineSerializer(serializers.ModelSerializer[Machine]):
    online = serializers.SerializerMethodField()
    owner_name = serializers.CharField(source="owner.username", read_only=True, allow_null=True)
    version = serializers.SerializerMethodField()
    upgrade = serializers.SerializerMethodField()
    agents = AgentSerializer(source="inventory.agents", many=True, read_only=True, default=list)
    providers = ProviderSerializer(source="inventory.providers", many=True, read_only=True, default=list)
    problem_text = ReasonText(source="inventory.problem")

    class Meta:
        model = Machine
        read_only_fields = [
            *["id", "kind", "online", "owner", "owner_name", "version", "system", "last_seen_at", "created_at"],
            *["upgrade", "agents", "providers", "problem_text"],
        ]
        fields = ["name", *read_only_fields]

    def get_version(self, machine: Machine) -> str:
        return version("gonggong") if machine.kind == Machine.Kind.HOSTED else machine.version

    @extend_schema_field(serializers.ChoiceField(["machine", "server"], allow_null=True))
    def get_upgrade(self, machine: Machine) -> str | None:
        return machine.side_to_upgrade

    def get_online(self, machine: Machine) -> bool:
        return machines.is_online(machine.id)


class CredentialsSerializer(Shape):
    provider = serializers.CharField(max_length=100)
    key = serializers.CharField(max_length=4000, allow_blank=True)
    base_url = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    model = serializers.CharField(max_length=200, allow_blank=True, required=False)


class DenyRuleSerializer(Shape):
    kind = serializers.ChoiceField(get_args(DenyRule.model_fields["kind"].annotation))
    pattern = serializers.CharField(max_length=500)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        """A PATCH may leave out a field of the bot, but not half a rule."""
        if missing := self.fields.keys() - attrs.keys():
            raise serializers.ValidationError(dict.fromkeys(missing, self.error_messages["required"]))
        return attrs


class BotSerializer(serializers.ModelSerializer[Bot]):
    name = NameField()
    deny_rules = serializers.ListField(child=DenyRuleSerializer(), max_length=100, required=False)
    trusted_doors = serializers.ListField(child=serializers.ChoiceField(Door.choices), max_length=16, required=False)
    owner = serializers.PrimaryKeyRelatedField(queryset=User.objects.filter(is_active=True), required=False)
    time_zone = TimeZoneField(required=False)

    class Meta:
        model = Bot
        fields = [
            *["id", "owner", "name", "avatar", "role", "machine", "agent", "model"],
            *["max_runs", "approval_mode", "trigger_scope", "trigger_list", "skills", "require_mention"],
            *["deny_rules", "approvers", "requesters_decide", "trusted_bots", "trusted_doors", "project_users"],
            *[*LIMITS, "time_zone", "stand_in", "offered_by"],
            *["publishes_card", "card_description"],
        ]
        read_only_fields = ["id", "offered_by"]
        extra_kwargs = {"max_runs": {"min_value": 1, "max_value": 100}} | {
            limit: {"max_value": 10**12 if "tokens" in limit else 10**6} for limit in LIMITS
        }


class PeerBotSerializer(serializers.ModelSerializer[Bot]):
    owner_name = serializers.CharField(source="owner.username", read_only=True)

    class Meta:
        model = Bot
        fields = read_only_fields = ["id", "name", "avatar", "owner", "owner_name"]


class ScopeSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("kind", "label")}


class GrantSerializer(serializers.ModelSerializer[Grant]):
    group = serializers.CharField(source="seat.group_id", read_only=True)
    group_name = serializers.CharField(source="seat.group.name", read_only=True)
    scope = ScopeSerializer(read_only=True, allow_null=True)
    requester_name = serializers.CharField(source="requester.username", read_only=True, allow_null=True)
    given_by_name = serializers.CharField(source="given_by.username", read_only=True)

    class Meta:
        model = Grant
        fields = read_only_fields = [
            *["id", "kind", "scope", "group", "group_name", "requester", "requester_name"],
            *["given_by", "given_by_name", "created_at"],
        ]


class NewWorkspaceSerializer(Shape):
    kind = serializers.ChoiceField(Workspace.Kind.choices)
    url = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    path = serializers.CharField(max_length=4000, allow_blank=True, required=False)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        needed = {"clone": "url", "directory": "path"}.get(attrs["kind"])
        if needed and not attrs.get(needed):
            raise serializers.ValidationError({needed: self.fields[needed].error_messages["required"]})
        return attrs


class WorkspaceSerializer(serializers.ModelSerializer[Workspace]):
    kind = serializers.ChoiceField(Workspace.Kind.choices, allow_null=True, read_only=True)
    url = serializers.SerializerMethodField()
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")

    class Meta:
        model = Workspace
        fields = read_only_fields = ["kind", "state", "url", "path", "branch", "progress", "reason", "reason_text"]

    def get_url(self, workspace: Workspace) -> str:
        """Some hosts take a token in place of the user name, and the whole group reads this."""
        return re.sub(r"(?i)^(https?://)[^/]*@", r"\1", workspace.url)


class ContextSerializer(Shape):
    used = serializers.IntegerField()
    size = serializers.IntegerField()


class CommandSerializer(Shape):
    name = serializers.CharField()
    description = serializers.CharField()


class SeatChangesSerializer(Shape):
    queue_mode = serializers.ChoiceField(Seat.QueueMode.choices)
    approval_mode = serializers.ChoiceField(Bot.ApprovalMode.choices)


class SeatSerializer(serializers.ModelSerializer[Seat]):
    name = serializers.CharField(source="member.name", read_only=True)
    active = serializers.BooleanField(source="member.active", read_only=True)
    avatar = serializers.CharField(source="bot.avatar", read_only=True)
    owner = serializers.CharField(source="bot.owner_id", read_only=True)
    machine = serializers.CharField(source="bot.machine_id", read_only=True, allow_null=True)
    machine_revoked = serializers.BooleanField(source="bot.machine.revoked", read_only=True, default=False)
    agent = serializers.CharField(source="bot.agent", read_only=True)
    model = serializers.CharField(source="bot.model", read_only=True)
    online = serializers.SerializerMethodField()
    workspace = serializers.SerializerMethodField()
    commands = CommandSerializer(many=True, read_only=True)
    project_users = serializers.SerializerMethodField()
    approval_mode = serializers.ChoiceField(Bot.ApprovalMode.choices, read_only=True)

    class Meta:
        model = Seat
        fields = read_only_fields = [
            *["group", "bot", "name", "active", "avatar", "owner", "machine", "agent", "model", "workspace"],
            *["online", "machine_revoked", "queue_mode", "approval_mode", "commands", "project_users"],
        ]

    def get_fields(self) -> dict[str, Any]:  # `context` is taken as an attribute name
        return super().get_fields() | {"context": ContextSerializer(read_only=True, allow_null=True)}

    def get_online(self, seat: Seat) -> bool:
        return machines.is_online(seat.bot.machine_id)

    def get_project_users(self, seat: Seat) -> list[str]:
        return list(seat.bot.project_users.order_by("id").values_list("id", flat=True))

    @extend_schema_field(WorkspaceSerializer)
    def get_workspace(self, seat: Seat) -> Any:
        if seat.workspace:
            return WorkspaceSerializer(seat.workspace).data
        return {**WorkspaceSerializer(Workspace(state=Workspace.State.NONE)).data, "kind": None}
