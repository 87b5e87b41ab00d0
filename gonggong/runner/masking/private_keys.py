"""Private keys, masked line by line, so that a diff or a numbered listing keeps its form.

A hunk may show only the middle of a key. So a line that looks like a key's counts as one, unless it follows the
header of something public, such as a certificate.
"""

import re
from typing import Literal

from gonggong.runner.masking.sieve import MASK, Sieve, first

_GAP = 200  # a block is over once this many characters pass without a line of it
_LOOKAHEAD = 80
_BASE64 = "[A-Za-z0-9+/]"
# Signs of a diff, indentation and line numbers. Git also repeats an earlier line in the header of a hunk.
_MARGIN = r"""(?:@@ [-+,0-9 ]{5,40} @@ |[ \t>+-]{0,24}(?:[0-9]{1,7}[\t→:|][ \t]{0,12})?["']?)"""
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"
_FOOTER = rf"{_BREAK}{_MARGIN}-----END "
_WHOLE_LINE = rf"{_BASE64}{{64}}(?:{_BASE64}{{6}})?(?={_BREAK}|\Z)"  # the widths of PEM and of OpenSSH
_LAST_LINE = rf"{_BASE64}{{16,70}}+={{0,2}}(?={_FOOTER}[A-Z ]{{0,12}}PRIVATE)"
_EDGE = r"-----(?P<edge>BEGIN|END) (?P<label>[A-Z0-9 ]{1,40})-----"
_OUTSIDE = re.compile(rf"{_EDGE}|(?<=\n)(?:(?=[^\n]{{16}}){_MARGIN}(?P<line>{_WHOLE_LINE}|{_LAST_LINE})|@@)")
_OUTSIDE_BEGUN = re.compile(
    r"(?:-{1,5}|-----[A-Z][A-Z0-9 ]{0,46}+-{0,4}"
    rf"|(?<=\n)(?:@[-+,0-9 @]{{0,48}}|{_MARGIN}"
    rf"(?:{_BASE64}{{0,70}}+|{_BASE64}{{16,70}}+={{0,2}}(?:[\r\\][^\n]{{0,100}}+)?(?:\n[^\n]{{0,100}}+)?)))\Z"
)
_INSIDE = re.compile(rf"{_EDGE}|(?<!\\)[A-Za-z0-9/]{_BASE64}{{0,8000}}+={{0,2}}")
_BEFORE_FOOTER = re.compile(rf"{_FOOTER}| ?-----END |(?<==)(?:{_BREAK}|\Z)")


class PrivateKeys(Sieve):
    _rules_change = True

    def __init__(self, before: str) -> None:
        super().__init__(before)
        self._block: Literal["public", "header", "key"] = "public"
        self._block_end = 0

    def _find(self, text: str, start: int) -> re.Match[str] | None:
        if not self._inside(start):
            return _OUTSIDE.search(text, start)
        return self._next_inside(text, start) or _OUTSIDE.search(text, self._block_end)

    def _undecided(self, text: str, start: int) -> int:
        if not self._inside(start):
            return first(_OUTSIDE_BEGUN, text, start, 400)
        found = self._next_inside(text, start)
        if found and found["edge"]:
            return len(text)
        if (found.end() if found else self._block_end) + _LOOKAHEAD > len(text):
            return start
        return len(text) if found else first(_OUTSIDE_BEGUN, text, self._block_end, 400)

    def _next_inside(self, text: str, start: int) -> re.Match[str] | None:
        found = _INSIDE.search(text, start)
        return found if found and found.start() < self._block_end else None

    def _replace(self, found: re.Match[str]) -> str:
        if found.re is _INSIDE and not found["edge"]:
            if self._is_part_of_key(found):
                self._enter("key", found)
                return MASK
        elif found["edge"] == "BEGIN":
            self._enter("header" if "PRIVATE KEY" in found["label"] else "public", found)
        elif found["edge"] or not found["line"]:
            self._block_end = 0
        elif self._block == "public" and found.start() < self._block_end:
            self._enter("public", found)
        elif _looks_random(found["line"]):
            self._enter("key", found)
            return found.string[found.start() : found.start("line")] + MASK
        return found[0]

    def _dropped(self, count: int) -> None:
        self._block_end -= count

    def _inside(self, position: int) -> bool:
        return self._block != "public" and position < self._block_end

    def _enter(self, block: Literal["public", "header", "key"], found: re.Match[str]) -> None:
        self._block, self._block_end = block, found.end() + _GAP

    def _is_part_of_key(self, found: re.Match[str]) -> bool:
        """Code that only mentions a header is followed by no long run of base64."""
        run = found[0]
        if len(run) >= 40 and not re.fullmatch("[0-9a-f]+", run):
            return True
        if self._block == "header" or run.isdigit():
            return False
        return bool(_BEFORE_FOOTER.match(found.string, found.end())) or (len(run) >= 12 and _looks_random(run))


def _looks_random(text: str) -> bool:
    return all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", "[0-9+]"))
