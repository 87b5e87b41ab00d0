from functools import cache
from typing import Any
from zoneinfo import available_timezones

from rest_framework import serializers

from gonggong.system.language import say

_known = cache(available_timezones)


def is_time_zone(name: str) -> bool:
    return name in _known()


class TimeZoneField(serializers.CharField):
    """An IANA name, such as Asia/Shanghai."""

    def to_internal_value(self, data: Any) -> str:
        if not is_time_zone(name := super().to_internal_value(data)):
            raise serializers.ValidationError(say("no_such_time_zone"))
        return name
