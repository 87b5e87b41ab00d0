"""Upright, reduced copies of an uploaded picture. They are encoded by us, so they are safe to show and to send."""

import threading
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

MAX_PIXELS = 64_000_000
MAX_SIDE = 65_535  # resizing needs memory for each side, however thin the picture
PREVIEW_SIDE = 1568  # models scale anything larger down
THUMBNAIL_SIDE = 640
MAX_PNG_BYTES = 1024 * 1024
FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "BMP", "HEIF", "AVIF"]

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # checked here, without Pillow's warning
_one_at_a_time = threading.Lock()  # a decoded picture can take 256 MB


@dataclass(frozen=True)
class Picture:
    image_type: str
    width: int
    height: int


def make_copies(original: Path, preview: Path, thumbnail: Path) -> Picture | None:
    """Judged by content, never by name. None: it is no picture, is damaged, or has too many pixels."""
    try:
        with Image.open(original, formats=FORMATS) as source, _one_at_a_time:
            if source.width * source.height > MAX_PIXELS or max(source.size) > MAX_SIDE:
                return None
            image = _reduced(source)
    except Exception:  # each decoder fails in ways of its own
        return None
    kind = "PNG" if source.format in ("PNG", "GIF", "BMP") else "JPEG"  # screenshots keep their sharp text
    image.save(preview, kind, quality=85)
    if kind == "PNG" and preview.stat().st_size > MAX_PNG_BYTES:
        image.save(preview, kind := "JPEG", quality=85)
    picture = Picture(f"image/{kind.lower()}", *image.size)
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.save(thumbnail, kind, quality=85)
    return picture


def _reduced(source: Image.Image) -> Image.Image:
    """On white, and with none of the original's metadata, such as where it was taken."""
    if source.mode.startswith("I"):  # 16-bit grey, which a plain conversion would turn white
        source = source.point(lambda level: level / 256)
    image = source if source.mode in ("RGB", "RGBA") else source.convert("RGBA")
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image = ImageOps.exif_transpose(image).convert("RGBA")
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    return flat
