"""This server's own wheel, put together from what is installed. That is alike for a clone, a wheel and a git URL."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
_FORMAT = b"Wheel-Version: 1.0\nGenerator: gonggong\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, io.BytesIO]:
    """Its file name and its content."""
    installed = distribution("gonggong")
    stem = f"gonggong-{installed.version}"
    files = {f"gonggong/{path.as_posix()}": (PACKAGE / path).read_bytes() for path in _package_files()}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _FORMAT
    record = f"{stem}.dist-info/RECORD"
    listing = [f'"{name}",sha256={_digest(content)},{len(content)}\n' for name, content in files.items()]
    files[record] = "".join([*listing, f"{record},,\n"]).encode()

    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    wheel.seek(0)
    return f"{stem}-py3-none-any.whl", wheel


def _package_files() -> list[Path]:
    found = (path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*")) if path.is_file())
    return [path for path in found if not any(part.startswith((".", "__pycache__")) for part in path.parts)]


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
