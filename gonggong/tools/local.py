"""The server as a hosted machine's runner sees it: the same process, on threads that may touch the database."""

import asyncio
import shutil
from typing import BinaryIO

from gonggong.protocol.tools import ToolAnswer, ToolCall
from gonggong.tools import actions


class LocalServer:
    def __init__(self, machine_id: str) -> None:
        self._machine_id = machine_id

    async def use_tool(self, run: str, call: ToolCall) -> ToolAnswer:
        return await asyncio.to_thread(actions.use_tool, self._machine_id, run, call)

    async def upload(self, run: str, name: str, content: BinaryIO) -> ToolAnswer:
        return await asyncio.to_thread(actions.upload, self._machine_id, run, name, content)

    async def download(self, run: str, file: str, target: BinaryIO, *, as_image: bool = False) -> None:
        await asyncio.to_thread(self._copy, run, file, target, as_image)

    def _copy(self, run: str, file: str, target: BinaryIO, as_image: bool) -> None:
        with actions.attached_file(self._machine_id, run, file, as_image=as_image).open("rb") as source:
            shutil.copyfileobj(source, target)
