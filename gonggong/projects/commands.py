"""`/projects`, `/use`, `/sessions`, `/attach` and `/search`. What they find is for their sender alone."""

from collections.abc import Callable
from functools import partial

from gonggong.bots.models import Seat, Workspace
from gonggong.chat.commands.call import Call
from gonggong.groups.messages import post_aside
from gonggong.projects import actions, errands, finding, index
from gonggong.projects.finding import Conversation, Found, Hit
from gonggong.system.errors import Refusal

LISTED = 10  # lines, which fit one message on every platform
WIDTH = 150


def list_projects(call: Call) -> None:
    if seat := _seat(call):
        _list(call, "projects", list(map(_project_line, index.projects(seat, call.argument))), whole=True)


def use(call: Call) -> None:
    if not (wanted := _after(call, "project")):
        call.answer("use_usage")
    elif seat := _seat(call):
        try:
            actions.use(seat, call.sender, wanted, call.message)
        except Refusal as refusal:
            call.answer(refusal.code, **refusal.details)


def sessions(call: Call) -> None:
    def answer(seat: Seat, found: Found[Conversation]) -> None:
        _list(call, "conversations", list(map(_conversation_line, found.results)), found.whole)

    query = _after(call, "search") if call.argument else ""
    if call.argument.lower() == "terminal":
        _terminal(call)
    elif query is None:
        call.answer("sessions_usage")
    elif seat := _seat(call):
        errands.send(call, seat, partial(finding.conversations, query=query), answer)


def attach(call: Call) -> None:
    def answer(seat: Seat, found: Found[Conversation]) -> None:
        if len(found.results) == 1:
            actions.attach(seat, call.sender, found.results[0], call.message)
        elif found.results:
            _list(call, "candidates", list(map(_conversation_line, found.results)), whole=True)
        else:
            raise Refusal(404, "candidates_none")

    if not (query := _after(call, "session")):
        call.answer("sessions_usage")
    elif seat := _seat(call):
        errands.send(call, seat, partial(finding.conversations, query=query), answer)


def search(call: Call) -> None:
    def answer(seat: Seat, found: Found[Hit]) -> None:
        lines = [f"{hit.project.name} · {hit.path}:{hit.line} · {hit.text}" for hit in found.results]
        _list(call, "hits", lines, found.whole)

    if not (query := _after(call, "all")):
        call.answer("search_usage")
    elif seat := _seat(call):
        errands.send(call, seat, partial(finding.hits, query=query), answer)


def _terminal(call: Call) -> None:
    if not (seat := _seat(call)):
        return
    latest = seat.runs.filter(apart=False).exclude(terminal="").order_by("id").last()
    if call.sender.id != seat.bot.owner_id:
        call.answer("bot_owner_only")
    elif latest:
        post_aside(call.message, "terminal_command", command=latest.terminal)
    else:
        call.answer("no_terminal_command")


def _after(call: Call, keyword: str) -> str | None:
    """None unless the command goes on with that word."""
    first, *rest = call.argument.split(maxsplit=1) or [""]
    return "".join(rest).strip() if first.lower() == keyword else None


def _seat(call: Call) -> Seat | None:
    """None once the sender has been told why not."""
    if len(seats := call.targets()) > 1:
        call.answer("name_a_bot", command=call.name, bot=seats[0].member.name)
    elif seats:
        try:
            index.check_may_browse(seats[0], call.sender)
        except Refusal as refusal:
            call.answer(refusal.code, **refusal.details)
        else:
            return seats[0]
    return None


def _project_line(each: index.Project) -> str:
    path = each.workspace.path if each.workspace.kind == Workspace.Kind.DIRECTORY else ""  # ours say nothing
    return " · ".join(filter(None, [f"{each.id} {each.name}{' ✓' * each.current}", path]))


def _conversation_line(each: Conversation) -> str:
    day = each.updated_at.date().isoformat() if each.updated_at else ""
    return " · ".join(filter(None, [f"{each.id}{' ✓' * each.current}", each.project.name, day, each.title]))


def _list(call: Call, kind: str, lines: list[str], whole: bool) -> None:
    shown = [line if len(line) <= WIDTH else f"{line[: WIDTH - 1]}…" for line in lines[:LISTED]]
    extent = "some" if len(lines) > LISTED or not whole else "all" if lines else "none"
    post_aside(call.message, f"{kind}_{extent}", lines="\n".join(" ".join(line.split()) for line in shown))


COMMANDS: dict[str, Callable[[Call], None]] = {
    "projects": list_projects,
    "use": use,
    "sessions": sessions,
    "attach": attach,
    "search": search,
}
