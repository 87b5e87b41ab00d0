"""Uploads and downloads."""

import io
import mimetypes
from urllib.parse import quote

from aiohttp import web
from PIL import Image

from tests.harness.feishu.api.finding import named_message
from tests.harness.feishu.errors import Refused, require
from tests.harness.feishu.ids import new_id
from tests.harness.feishu.messages import File
from tests.harness.feishu.wire import success

IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "ICO", "TIFF")
FILE_TYPES = ("opus", "mp4", "pdf", "doc", "xls", "ppt", "stream")


def uploaded(call, name, most):
    data = call.body.get(name)
    require(data is not None, 234001, f"{name} is missing")
    require(data, 234010)
    require(len(data) <= most, 234006)
    return data


def upload_image(feishu, call):
    require(call.body.get("image_type") == "message", 234001, "image_type")
    data = uploaded(call, "image", call.app.limits.image_bytes)
    try:
        image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
    except Image.DecompressionBombError as error:
        raise Refused(234039) from error
    except OSError as error:
        raise Refused(234011) from error
    require(max(image.size) <= (2000 if image.format == "GIF" else 12000), 234039)
    call.app.uploads[key := new_id("img_v3_")] = File("", data, "image")
    return success(image_key=key)


def upload_file(feishu, call):
    name, file_type = call.body.get("file_name"), call.body.get("file_type")
    require(name and file_type in FILE_TYPES, 234001, "file_name or file_type")
    call.app.uploads[key := new_id("file_v3_")] = File(
        name, uploaded(call, "file", call.app.limits.file_bytes), file_type
    )
    return success(file_key=key)


def download(feishu, call):
    message = named_message(feishu, call, recalled=230110)
    require(message.type not in ("sticker", "interactive", "merge_forward"), 234043)
    file = message.resources.get(call.path["key"])
    require(file, 234003)
    require(call.query.get("type") == ("image" if file.type == "image" else "file"), 234001, "type")
    require(len(file.data) <= call.app.limits.download_bytes, 234037)
    headers = {"Content-Disposition": f'attachment; filename="{quote(file.name)}"'} if file.name else {}
    return web.Response(body=file.data, content_type=content_type(file), headers=headers)


def content_type(file):
    if file.type == "image":
        try:
            return Image.open(io.BytesIO(file.data)).get_format_mimetype()
        except OSError:
            pass
    return mimetypes.guess_type(file.name)[0] or "application/octet-stream"
