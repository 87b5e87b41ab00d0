"""What a check can say. Whatever is wrong comes with its fix."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "skip", "warn", "FAIL"]
    text: str
    fix: str = ""


def fine(text: str) -> Finding:
    return Finding("ok", text)


def skipped(text: str) -> Finding:
    return Finding("skip", text)


def warning(text: str, fix: str) -> Finding:
    return Finding("warn", text, fix)


def failure(text: str, fix: str) -> Finding:
    return Finding("FAIL", text, fix)
