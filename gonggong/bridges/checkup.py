"""Asks the platform whether a connection is set up rightly. It works from any process."""

import asyncio

from gonggong.bridges.contract.adapter import Checkup
from gonggong.bridges.contract.failures import Failure
from gonggong.bridges.models import Connection
from gonggong.bridges.platforms import adapter_type, credentials_of
from gonggong.bridges.running.plumbing import guarded, new_http
from gonggong.protocol.base import Reason

CHECK_SECONDS = 20


def check(connection: Connection) -> Checkup:
    async def ask() -> Checkup:
        async with new_http() as http:
            adapter = adapter_type(connection.platform)(connection.platform, credentials_of(connection), http)
            return await guarded(adapter.check(), CHECK_SECONDS)

    try:
        return asyncio.run(ask()) if connection.credentials else Checkup([Reason(code="im_not_scanned")])
    except Failure as failure:
        return Checkup([failure.reason])
