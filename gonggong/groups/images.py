"""Upright, reduced copies of an uploaded picture. They are encoded by us, so they are safe to show and to send."""

import threading
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

MAX_PIXELS = 64_000_000
MAX_WEBP_PIXELS = 24_000_000  # its decoder holds four copies
MAX_SIDE = 65_535  # resizing needs memory for each side, however thin the picture
PREVIEW_SIDE = 1568  # models scale anything larger down
THUMBNAIL_SIDE = 640
STRIP_ROWS = 16  # of the reduced picture
MAX_PNG_BYTES = 1024 * 1024
FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "BMP", "HEIF", "AVIF"]

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # checked here, without Pillow's warning
_one_at_a_time = threading.Lock()  # decoding the largest takes up to 500 MB


@dataclass(frozen=True)
class Picture:
    image_type: str
    width: int
    height: int


def make_copies(original: Path, preview: Path, thumbnail: Path) -> Picture | None:
    """Judged by content, never by name. None: it is no picture, is damaged, or has too many pixels."""
    try:
        with Image.open(original, formats=FORMATS) as source, _one_at_a_time:
            most = MAX_WEBP_PIXELS if source.format == "WEBP" else MAX_PIXELS
            if source.width * source.height > most or max(source.size) > MAX_SIDE:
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
    factor = _rough_factor(source)
    source.draft(None, (ceil(source.width / factor), ceil(source.height / factor)))  # a JPEG shrinks as it is decoded
    factor = _rough_factor(source)
    image = Image.new("RGB", (ceil(source.width / factor), ceil(source.height / factor)))
    for top in range(0, source.height, rows := STRIP_ROWS * factor):  # converting it whole would take two more copies
        strip = source.crop((0, top, source.width, min(top + rows, source.height)))
        image.paste(_on_white(strip).reduce(factor), (0, top // factor))
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image.info = source.info  # which way is up
    image = ImageOps.exif_transpose(image)
    image.info = {}
    return image


def _rough_factor(source: Image.Image) -> int:
    """Leaves twice the preview's side, for the finer resampling that follows."""
    return max(1, max(source.size) // (2 * PREVIEW_SIDE))


def _on_white(strip: Image.Image) -> Image.Image:
    if strip.mode.startswith("I"):  # 16-bit grey, which a plain conversion would turn white
        strip = strip.point(lambda level: level / 256)
    strip = strip.convert("RGBA")
    flat = Image.new("RGB", strip.size, "white")
    flat.paste(strip, mask=strip)
    return flat
