"""What a chat should show of a run, an approval and a question."""

from dataclasses import replace
from typing import Any, Literal

from gonggong.bridges.contract.posts import Button, Post
from gonggong.bridges.outbox.parts import PROGRESS
from gonggong.bridges.outbox.rendering import Posts, Screen, clip
from gonggong.runs import asks
from gonggong.runs.models import LIVE, Approval, Handoff, Question, Run, RunState
from gonggong.runs.pausing import paused_until

TONES: dict[str, Literal["plain", "good", "bad"]] = {
    "completed": "good",
    "allowed": "good",
    "answered": "good",
    "failed": "bad",
    "refused": "bad",
    "denied": "bad",
}


def progress_posts(screen: Screen, run: Run) -> Posts:
    able, name = screen.abilities, run.seat.member.name
    until = paused_until(run) if run.resumes_at else ""
    code = "im_stopping" if run.stopping else f"im_run_{run.state}"
    status = screen.say(code, requester=run.requester.username, until=until)
    limit = clip(screen.reason(run.reason), 200) if until else ""
    card = Post(name, status, "busy", text="".join(screen.cut(run.reply, 1)), live=True)
    if able.edits:
        buttons = [Button(screen.say("im_stop"), f"stop:{run.id}", "danger")]
        if run.state in LIVE:
            buttons.append(Button(screen.say("im_append"), f"append:{run.id}", asks=screen.say("im_append_hint")))
        step = " ".join(run.step["title"].split()) if run.step and run.state == RunState.RUNNING else ""
        footer = "\n".join(filter(None, [clip(step, 120), limit, *map(screen.reason, run.notices)]))
        return {"0": replace(card, footer=clip(footer), buttons=() if run.stopping else screen.buttons(buttons))}
    if until:
        return {f"{PROGRESS}{run.turn}": Post(name, status, "busy", footer=limit)}
    if able.streaming and run.reply:
        return {"0": card}
    shows_work = able.typing_seconds or able.streaming
    if run.state == RunState.WAITING_MACHINE or (run.state == RunState.RUNNING and not shows_work):
        return {PROGRESS: Post(name, status, "busy")}
    return {}


def answer_post(screen: Screen, run: Run) -> Post:
    completed = run.state == RunState.COMPLETED
    outcome = "" if completed and run.reply else screen.say(f"im_run_{run.state}")
    retry = [Button(screen.say("im_retry"), f"retry:{run.id}")] if run.state == RunState.FAILED else []
    return Post(
        author=run.seat.member.name,
        status=f"{outcome} {screen.reason(run.reason)}".strip(),
        tone=TONES.get(run.state, "plain"),
        mentions=screen.mentions(run.card.mentions),
        text=run.reply,
        footer="\n".join(filter(None, [*map(screen.reason, run.notices), " · ".join(_summary(screen, run))])),
        buttons=screen.buttons(retry),
    )


def _summary(screen: Screen, run: Run) -> list[str]:
    summary = [screen.say("im_diff", **run.diff)] if run.diff and run.diff["files"] else []
    if run.started_at and (context := run.seat.context) and context["size"]:
        summary.append(screen.say("im_context", share=f"{context['used'] / context['size']:.0%}"))
    handed = run.handoffs.filter(state=Handoff.State.STARTED).values_list("target__member__name", flat=True)
    return [*summary, *(screen.say("im_handed_to", bot=name) for name in handed)]


def offered(screen: Screen, approval: Approval) -> bool:
    """Nobody is asked to allow what they see only part of."""
    return not approval.truncated and screen.fits(f"{approval.preview or approval.title}{_scope(screen, approval)}")


def _scope(screen: Screen, approval: Approval) -> str:
    if not (scope := approval.scope):
        return ""
    names = {"bot": approval.run.seat.member.name, "name": approval.run.requester.username}
    what = screen.say("im_as_above") if scope["label"] == approval.preview else scope["label"]
    return screen.say("im_always_means", scope=screen.say(f"always_{scope['kind']}", what=what, **names))


def approval_post(screen: Screen, approval: Approval) -> Post:
    number, whole = approval.number, offered(screen, approval)
    card = Post(approval.run.seat.member.name, verbatim=(approval.preview or approval.title) if whole else "")
    if approval.state != asks.PENDING:
        name = approval.decided_by.username if approval.decided_by else ""
        status = screen.say(f"im_approval_{approval.decision or approval.state}", number=number, name=name)
        return replace(card, status=status, tone=TONES.get(approval.state, "plain"))

    def button(decision: str, **more: Any) -> Button:
        label = screen.say(f"im_decide_{decision}")
        label = label if len(label) <= screen.abilities.max_label else screen.say(f"im_decide_{decision}_short")
        return Button(label, f"decide:{approval.id}:{decision}", **more)

    if not whole:
        allowing, how = [], screen.say("im_approval_too_long", number=number)
    elif approval.phrase:
        allowing = [button("once", style="primary", asks=approval.phrase)]
        how = screen.say("im_approval_dangerous", number=number, phrase=approval.phrase)
    else:
        allowing = [button("once", style="primary"), *map(button, ["session", "always"] if approval.scope else [])]
        code = "im_approval_how_granting" if approval.scope else "im_approval_how"
        how = f"{_how(screen, code, number)}\n{_scope(screen, approval)}".strip()
    return replace(
        _waiting(screen, approval, card, how),
        status=clip(f"{screen.say('im_approval_asked', number=number)} {screen.reason(approval.why)}".strip()),
        buttons=screen.buttons([*allowing, button("deny", style="danger")]),
    )


def _how(screen: Screen, code: str, number: int) -> str:
    """In a group, a bare reply is only talk."""
    return screen.say(code, number=number, reply=screen.say(f"im_reply_{screen.chat.kind}"))


def _waiting(screen: Screen, asked: asks.Asked, card: Post, how: str) -> Post:
    deciders = dict(asks.deciders(asked).values_list("subject", "name"))
    who = screen.say("im_for", names=clip(", ".join(deciders.values()), 200))
    footer = f"{who} {screen.remaining(asked)}\n{how}"
    return replace(card, tone="attention", mentions=screen.mentions(list(deciders)), footer=footer)


def question_post(screen: Screen, asked: Question) -> Post:
    lines = []
    for index, question in enumerate(asked.questions):
        lines.append(f"({index + 1}) {question['text']}" if len(asked.questions) > 1 else question["text"])
        if index < len(asked.answers):
            lines.append(f"→ {', '.join(_label(screen, question, label) for label in asked.answers[index])}")
        elif asked.state == asks.PENDING:
            lines += [
                f"{number}. {option}" for number, option in enumerate(_options(screen, question, described=True), 1)
            ]
    name = asked.answered_by.username if asked.answered_by else ""
    status = screen.say(f"im_question_{asked.state}", number=asked.number, name=name)
    card = Post(
        asked.run.seat.member.name, status, TONES.get(asked.state, "plain"), text="\n".join(lines), literal=True
    )
    if asked.state != asks.PENDING:
        return card
    turn, buttons = len(asked.answers), []
    question, action = asked.questions[turn], f"answer:{asked.id}:{turn}"
    if screen.abilities.edits or len(asked.questions) == 1:
        options = _options(screen, question) if question["kind"] != "multiple" else []
        buttons = [Button(label, f"{action}:{number}") for number, label in enumerate(options, 1)]
        hint = screen.say("im_answer_several" if question["kind"] == "multiple" else "im_answer_hint")
        buttons.append(Button(screen.say("im_answer"), f"{action}:", asks=hint))
    how = _how(screen, "im_question_how" if len(asked.questions) == 1 else "im_questions_how", asked.number)
    return replace(_waiting(screen, asked, card, how), buttons=screen.buttons(buttons))


def _label(screen: Screen, question: dict[str, Any], label: str) -> str:
    return screen.say(f"im_{label}") if question["kind"] == "yes_no" and label in ("yes", "no") else label


def _options(screen: Screen, question: dict[str, Any], *, described: bool = False) -> list[str]:
    if question["kind"] == "yes_no":
        return [screen.say("im_yes"), screen.say("im_no")]
    fields = ["label", "description"] if described else ["label"]
    return [": ".join(filter(None, map(option.get, fields))) for option in question["options"]]
