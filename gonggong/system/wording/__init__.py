"""Sentences for people. Reasons are stored as a code with parameters, and worded here when they are read."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Each code's sentence in each language, from the TOML files beside this one."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {code: entry for file in files for code, entry in tomllib.loads(file.read_text("utf-8")).items()}


def word(code: str, params: Mapping[str, object], language: str) -> str:
    """A code that only a newer machine knows stands for itself."""
    template = catalogue().get(code, {}).get(language)
    return template.format_map(defaultdict(str, params)).strip() if template else code
