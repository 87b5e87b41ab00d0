"""`gonggong bot`: the bot's tools, for an agent inside a run. The runner checks and words everything."""

import itertools
import json
import re
import sys
from pathlib import Path

import click

from gonggong.runner.tools.client import MAX_REQUEST, ask_runner

_PATH = click.Path(path_type=Path, readable=False)
_DASHES_ARE_TEXT = {"ignore_unknown_options": True}  # a Markdown list begins with one


@click.group()
def bot() -> None:
    """Tools for an agent inside a run: talk to its group, and hand work on."""


@bot.command(context_settings=_DASHES_ARE_TEXT)
@click.argument("text", default="-", metavar="[TEXT]")
@click.option("--image", "images", multiple=True, type=_PATH, help="An image. Repeat for more.")
@click.option("--file", "files", multiple=True, type=_PATH, help="A file. Repeat for more.")
@click.option("--button", "buttons", multiple=True, help="An answer that a click sends to you. Up to five.")
@click.option("--mention", multiple=True, metavar="NAME", help="Notify this member. It starts no bot.")
@click.option("--mention-back", is_flag=True, help="Notify the person who made the request.")
@click.option("--no-mention", is_flag=True, help="Notify nobody.")
@click.option("--top-level", is_flag=True, help="An announcement, which needs no choice of whom to notify.")
def send(text: str, images: tuple[Path, ...], files: tuple[Path, ...], **options: object) -> None:
    """Post an extra message now: TEXT or standard input, in Markdown.

    Your final text is posted as your reply anyway. Choose --mention, --mention-back or --no-mention.
    A file from outside the workspace waits for a person's approval.
    """
    _use("send", text=_given(text), files=[str(path.absolute()) for path in images + files], **options)


@bot.command()
@click.argument("texts", nargs=-1, metavar="[QUESTION]...")
@click.option("--option", "options", multiple=True, help="An answer to choose. Repeat for each.")
@click.option("--multiple", "kind", flag_value="multiple", help="Several options may be chosen.")
@click.option("--yes-no", "kind", flag_value="yes_no", help="The answer is yes or no.")
@click.option("--json", "listed", metavar="LIST", help='Questions of mixed kinds: [{"text", "kind", "options"}, ...].')
def ask(texts: tuple[str, ...], options: tuple[str, ...], kind: str | None, listed: str | None) -> None:
    """Ask up to four questions, wait, and print the answers.

    A person may take many minutes, so run this with your longest timeout. With no options the answer is free text.
    The kinds in --json are single, multiple, yes_no and text; a LIST of - is read from standard input.
    """
    if listed is None:
        questions = [{"text": text, "options": options} | ({"kind": kind} if kind else {}) for text in texts]
    elif texts or options or kind:
        raise click.UsageError("Give either --json, or questions with their options.")
    else:
        try:
            questions = json.loads(_given(listed))
        except (ValueError, RecursionError) as error:
            raise click.BadParameter(str(error), param_hint="--json") from error
    _use("ask", questions=questions)


@bot.command()
@click.option("--limit", default=20, show_default=True, help="How many messages.")
@click.option("--before", default="", metavar="ID", help="Read on from this message into the past.")
def history(limit: int, before: str) -> None:
    """Read the group's earlier messages."""
    _use("history", limit=limit, before=before)


@bot.command()
@click.argument("message", default="", metavar="[ID]")
def quoted(message: str) -> None:
    """Read the whole of the quoted message, or of message ID."""
    _use("quoted", message=message)


@bot.command()
@click.argument("action", type=click.Choice(["list"]), required=False, expose_value=False)
def bots() -> None:
    """List the bots in this group."""
    _use("bots")


@bot.command(context_settings=_DASHES_ARE_TEXT)
@click.argument("name")
@click.argument("task")
def handoff(name: str, task: str) -> None:
    """Have bot NAME start on TASK once this run has completed.

    A TASK of - is read from standard input.
    """
    _use("handoff", bot=name, task=_given(task))


@bot.command(context_settings=_DASHES_ARE_TEXT)
@click.argument("action", type=click.Choice(["add", "list", "change", "pause", "resume", "run", "delete"]))
@click.argument("words", nargs=-1, metavar="[NUMBER] [TASK]")
@click.option("--cron", default="", metavar="EXPR", help="Five fields, such as '0 9 * * 1-5'.")
@click.option("--at", default="", metavar="ISO_TIME", help="One time, such as 2030-01-31T09:00.")
@click.option("--time-zone", "--tz", default="", metavar="NAME", help="Such as Asia/Shanghai. `list` has the default.")
def schedule(action: str, words: tuple[str, ...], **when: str) -> None:
    """Give yourself TASK at set times, or manage schedule NUMBER.

    Each firing starts a new conversation, so TASK must say all that you will need. A TASK of - is standard input.
    """
    if stray := next((word for word in words if re.fullmatch(r"--[a-z][\w-]*(=\S*)?", word)), None):
        raise click.UsageError(f"No such option: {stray}. If it is part of TASK, quote the whole of TASK.")
    number, task = ("0", words) if action in ("add", "list") else ("".join(words[:1]), words[1:])
    _use("schedule", action=action, number=number.lstrip("#"), task=_given(" ".join(task)), **when)


@bot.group()
def skill() -> None:
    """Guides to working with other bots."""


@skill.command("list")
def list_skills() -> None:
    """List the guides."""
    _use("skill")


@skill.command()
@click.argument("name")
def show(name: str) -> None:
    """Print one guide."""
    _use("skill", name=name)


def _given(text: str) -> str:
    if text != "-":
        return text
    return "" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_REQUEST).decode(errors="replace").rstrip()


def _use(tool: str, **arguments: object) -> None:
    seconds = itertools.count(1)

    def still_wanted() -> bool:
        if next(seconds) % 60 == 0:  # Gemini CLI ends a command that stays silent
            click.echo("Still waiting for a person...", err=True)
        return True

    answer = ask_runner(tool, arguments, still_wanted)
    if not answer["ok"]:
        raise click.ClickException(answer["text"])
    click.echo(answer["text"])
