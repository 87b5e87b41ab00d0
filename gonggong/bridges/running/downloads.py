"""A message's files become attachments. One that fails is reported, and costs nothing else."""

import tempfile
from contextlib import aclosing
from typing import IO, Any

from gonggong.bridges.contract.adapter import MEBIBYTE, Abilities, Adapter
from gonggong.bridges.contract.events import Media
from gonggong.bridges.contract.failures import Failure, TryLater
from gonggong.bridges.running.plumbing import guarded, query
from gonggong.groups import attachments
from gonggong.groups.models import Attachment, Member
from gonggong.protocol.base import Reason
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

DOWNLOAD_SECONDS = 120
TRIES = 2


async def fetch_files(
    adapter: Adapter[Any], able: Abilities, uploader: Member, media: list[Media]
) -> tuple[list[Attachment], list[Reason]]:
    limits = await query(parameters, uploader.group_id)
    most = min(able.max_downloads, limits["max_attachments"])
    each, room = min(able.max_download, limits["max_attachment_mb"] * MEBIBYTE), able.max_download_total
    files = []
    problems = [Reason(code="im_too_many_files", params={"limit": str(most)})] if len(media) > most else []
    for item in media[:most]:
        name = attachments.safe_name(item.name)
        try:
            with tempfile.TemporaryFile() as content:
                room -= await _download(adapter, item, content, min(each, room))
                files.append(await query(attachments.store, uploader, name, content))
        except _TooLarge:
            sizes = {"each": str(each // MEBIBYTE), "total": str(able.max_download_total // MEBIBYTE)}
            problems.append(Reason(code="im_file_too_large", params={"name": name, **sizes}))
        except (Failure, Refusal, OSError):
            problems.append(Reason(code="im_download_failed", params={"name": name}))
    return files, problems


class _TooLarge(Failure):
    pass


async def _download(adapter: Adapter[Any], item: Media, content: IO[bytes], limit: int, tries: int = TRIES) -> int:
    async def copy() -> int:
        async with aclosing(adapter.download(item)) as chunks:
            async for chunk in chunks:
                if content.tell() + len(chunk) > limit:
                    raise _TooLarge("im_file_too_large")
                content.write(chunk)
        return content.tell()

    if item.size and item.size > limit:
        raise _TooLarge("im_file_too_large")
    try:
        return await guarded(copy(), DOWNLOAD_SECONDS, stalled=Failure)
    except TryLater:
        if tries == 1:
            raise
    content.seek(0)
    content.truncate()
    return await _download(adapter, item, content, limit, tries - 1)
