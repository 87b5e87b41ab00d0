"""An empty, migrated SQLite database. Copying it halves the start of a test's server."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATABASE = "server/gonggong.sqlite3"


def copy_to(data):
    sources = [ROOT / "uv.lock", *sorted(ROOT.glob("gonggong/*/migrations/0*.py"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    if not (kept := ROOT / f".cache/migrated-{digest[:16]}.sqlite3").exists():
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            Path(folder, "server").mkdir()
            command = [sys.executable, "-m", "django", "migrate", "--settings", "gonggong.site.settings", "-v0"]
            subprocess.run(command, env={"GONGGONG_DATA": folder}, check=True, umask=0o077)
            Path(folder, DATABASE).replace(kept)
    (data / "server").mkdir(0o700, exist_ok=True)
    shutil.copy(kept, data / DATABASE)
