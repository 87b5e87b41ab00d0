"""The guidance on the bot's tools, and the guides that an agent reads when it needs them."""

import json
from pathlib import Path

from gonggong.runner.tools.words import ToolError, words

SKILLS = ("handoff", "orchestration")


def guidance(language: str, *, with_catalogue: bool) -> str:
    text = words("guidance", language)
    return f"{text}\n\n{catalogue(language)}" if with_catalogue else text


def catalogue(language: str) -> str:
    lines = (f"- {skill}: {words(f'{skill}_summary', language)}" for skill in SKILLS)
    return words("catalogue", language, skills="\n".join(lines))


def full_text(name: str, language: str) -> str:
    if (skill := name.removeprefix("gonggong-")) not in SKILLS:
        raise ToolError("unknown_skill", skill=name, known=", ".join(SKILLS))
    return words(f"{skill}_text", language)


def install(folder: Path, language: str) -> None:
    """In the Agent Skills format. Each language has its own names, since bots of any group share the folder."""
    for skill in SKILLS:
        name = f"gonggong-{skill}" if language == "en" else f"gonggong-{skill}-{language}"
        summary = json.dumps(words(f"{skill}_summary", language), ensure_ascii=False)
        content = f"---\nname: {name}\ndescription: {summary}\n---\n\n{full_text(skill, language)}\n".encode()
        file = folder / name / "SKILL.md"
        if not file.exists() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
