"""A machine code, and the command that is pasted with it."""

import shlex
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.bots.models import MachineCode
from gonggong.bots.serializers import MachineSerializer
from gonggong.protocol.addresses import is_exposed, is_loopback
from gonggong.system.http import Shape

# Python is all that it needs, and no shell reads anything into it.
FETCH = (
    """python3 -c 'import sys,urllib.request as u;exec(u.urlopen(sys.argv[1]+"/api/v1/machine/installer").read())'"""
)


class MachineCodeSerializer(Shape):
    id = serializers.CharField()
    state = serializers.SerializerMethodField()
    expires_at = serializers.DateTimeField()
    machine = MachineSerializer(allow_null=True)

    @extend_schema_field(serializers.ChoiceField(["waiting", "bound", "expired"]))
    def get_state(self, code: MachineCode) -> str:
        return "bound" if code.machine else "waiting" if code.expires_at > timezone.now() else "expired"


class NewMachineCodeSerializer(MachineCodeSerializer):
    code = serializers.CharField()
    url = serializers.CharField()
    command = serializers.CharField()
    plain_http = serializers.BooleanField()  # the command carries --allow-http
    loopback = serializers.BooleanField()  # so it works only on the server's own computer


def with_command(code: MachineCode, secret: str, url: str) -> dict[str, Any]:
    arguments = shlex.join([url, secret, *(["--allow-http"] if is_exposed(url) else [])])
    about = {"url": url, "plain_http": is_exposed(url), "loopback": is_loopback(url)}
    return {**MachineCodeSerializer(code).data, "code": secret, "command": f"{FETCH} {arguments}", **about}
