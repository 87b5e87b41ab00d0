"""Builds the web page into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebBundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make install` builds it, and only when it has changed
            return
        if not (npm := shutil.which("npm")):
            self.app.abort("Building gonggong needs Node.js 20.19 or newer, with npm. Get it from https://nodejs.org.")
        for command in (["ci", "--include=dev", "--no-audit", "--no-fund"], ["run", "build"]):
            subprocess.run([npm, *command], cwd=Path(self.root, "frontend"), check=True)
        build_data["artifacts"].append("/gonggong/site/web/")
