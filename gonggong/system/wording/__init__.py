"""Sentences for people. Reasons are stored as a code with parameters, and worded here when they are read."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Formatter


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Each code's sentence in each language, from the TOML files beside this one."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {code: entry for file in files for code, entry in tomllib.loads(file.read_text("utf-8")).items()}


class _Filler(Formatter):
    """`{why:worded}` is a parameter that holds another code. `{mode:term}` is named by the code `term_VALUE`."""

    def __init__(self, params: Mapping[str, object], language: str) -> None:
        self.params, self.language = params, language

    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec == "worded":
            return word(str(value), self.params, self.language)
        if format_spec == "term":
            return catalogue().get(f"term_{value}", {}).get(self.language, str(value))
        return format(value, format_spec)


def word(code: str, params: Mapping[str, object], language: str) -> str:
    """A code that only a newer machine knows stands for itself."""
    template = catalogue().get(code, {}).get(language)
    return _Filler(params, language).vformat(template, (), defaultdict(str, params)).strip() if template else code
