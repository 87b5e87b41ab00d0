from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone
from rest_framework import serializers

from gonggong.system.http import Shape
from gonggong.system.language import say
from gonggong.system.time_zones import TimeZoneField
from gonggong.usage.models import Usage

USUAL_DAYS = 30
MAX_DAYS = 366


class UsageQuery(Shape):
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)  # the last day that counts
    time_zone = TimeZoneField(default="UTC")
    bot = serializers.CharField(required=False)
    requester = serializers.CharField(required=False)
    group = serializers.CharField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        zone = ZoneInfo(attrs["time_zone"])
        until = attrs.get("until") or timezone.localdate(timezone=zone)
        if 2000 <= until.year < date.max.year:
            since = attrs.get("since") or until - timedelta(days=USUAL_DAYS - 1)
            if 0 <= (until - since).days < MAX_DAYS:
                return attrs | {"since": since, "until": until, "time_zone": zone}
        raise serializers.ValidationError({"since": say("period_unusable", days=MAX_DAYS)})


class RunUsageSerializer(serializers.ModelSerializer[Usage]):
    tokens = serializers.IntegerField(read_only=True, allow_null=True)
    cost = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = Usage
        fields = read_only_fields = [
            *["tokens", "input_tokens", "cached_tokens", "output_tokens", "partial", "cost", "currency", "seconds"]
        ]


class CostSerializer(Shape):
    amount = serializers.FloatField()
    currency = serializers.CharField()


class UsageSumSerializer(Shape):
    runs = serializers.IntegerField()
    seconds = serializers.FloatField()
    tokens = serializers.IntegerField(allow_null=True)
    without_tokens = serializers.IntegerField()
    partial_tokens = serializers.IntegerField()
    costs = CostSerializer(many=True)
    without_cost = serializers.IntegerField()


class UsageRowSerializer(UsageSumSerializer):
    id = serializers.CharField(allow_null=True)
    name = serializers.CharField()


class UsageSummarySerializer(Shape):
    total = UsageSumSerializer()
    days = UsageRowSerializer(many=True)
    bots = UsageRowSerializer(many=True)
    people = UsageRowSerializer(many=True)
    groups = UsageRowSerializer(many=True)
