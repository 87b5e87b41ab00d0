"""Clicks, recalls and reactions. Each is authorised as the person who made it."""

from gonggong.accounts.models import User
from gonggong.bridges import people
from gonggong.bridges.contract.events import Clicked, Reacted, Recalled
from gonggong.bridges.inbox import storing
from gonggong.bridges.inbox.admission import copy_of, member_in
from gonggong.bridges.inbox.deciding import check_decision
from gonggong.bridges.models import Chat, Connection, Identity, Inbound, RemoteMessage
from gonggong.bridges.outbox.queue import tell
from gonggong.bridges.platforms import abilities_in
from gonggong.chat import intake
from gonggong.groups import messages
from gonggong.groups.log import writing_group
from gonggong.groups.models import Message
from gonggong.runs import approvals, asks, directing, ending, questions
from gonggong.runs.models import Approval, Question, Run
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

Subject = Run | Approval | Question | Message
SUBJECTS: dict[str, type[Subject]] = {
    "stop": Run,
    "append": Run,
    "retry": Run,
    "decide": Approval,
    "answer": Question,
    "say": Message,
}


def click(row: Inbound, chat: Chat, clicked: Clicked) -> None:
    parts = [*clicked.action.split(":"), "", "", ""]
    verb, ref, choice = parts[0], parts[1], parts[2:]
    identity = people.know(chat.connection, clicked.sender.id, clicked.sender.name)
    subject = SUBJECTS[verb].objects.filter(id=ref).first() if verb in SUBJECTS else None
    if not (subject and (link := chat.links.filter(group_id=subject.group_id).first())):
        raise Refusal(404, "im_button_stale")
    if not ((user := people.admitted(identity)) and member_in(link, user, joining=True)):
        raise Refusal(403, "im_not_a_member", name=people.display_name(identity))
    with writing_group(link.group_id):
        if not storing.claim([row]):
            return
        subject.refresh_from_db()
        said = f"im:{row.id}"
        if isinstance(subject, Approval):
            _decide(chat, identity, user, subject, choice[0], clicked.words)
        elif isinstance(subject, Question):
            _answer(chat, user, subject, choice[0], choice[1] or clicked.words)
        elif isinstance(subject, Message):
            words = {str(index): text for index, text in enumerate(subject.buttons)}.get(choice[0], "")
            intake.receive(user, link.group_id, intake.Draft(said, words, quote=subject.id))
        elif verb == "append":
            intake.receive(user, link.group_id, intake.Draft(said, clicked.words, append_to=subject.id))
        elif verb == "retry":
            directing.retry_run(subject, user)
        else:
            ending.stop_run(subject, ending.stopped_by(user))


def _decide(chat: Chat, identity: Identity, user: User, approval: Approval, decision: str, confirm: str) -> None:
    if decision not in Approval.Decision.values:
        raise Refusal(404, "im_button_stale")
    asks.check_may_settle(approval, user.id)
    check_decision(chat, identity, approval, user, decision, pointed_at=True)
    approvals.decide(approval, user, decision, confirm)
    if not abilities_in(chat).edits:  # its card cannot show the outcome
        tell(chat, f"im_approval_{approval.decision}", once=True, number=approval.number, name=user.username)


def _answer(chat: Chat, user: User, asked: Question, turn: str, words: str) -> None:
    asks.check_may_settle(asked, user.id)
    asks.check_open(asked)
    if turn != str(len(asked.answers)):  # a second click must not answer the next question
        return
    if not words.strip():
        raise Refusal(400, "answer_usage")
    questions.answer(asked, user, [*asked.answers, questions.read_answer(asked.questions[int(turn)], words)])
    if not abilities_in(chat).edits:
        tell(chat, "question_answered", number=asked.number, name=user.username)


def recall(row: Inbound, chat: Chat, recalled: Recalled) -> None:
    """The platform has settled who may recall, and until when. Recalling our copy of a message leaves the message."""
    copy = copy_of(chat, recalled.id)
    message = copy.message if copy and copy.theirs else None
    with writing_group(message.group_id) if message else writing(shared=True):
        if storing.claim([row]) and message and not message.recalled:
            intake.take_back(message)


def react(row: Inbound, connection: Connection, reacted: Reacted) -> None:
    copy = RemoteMessage.objects.filter(
        chat__connection=connection, remote_id=reacted.id, message__isnull=False
    ).first()
    message, identity = copy and copy.message, connection.identities.filter(remote_id=reacted.sender.id).first()
    link = message and copy and copy.chat.links.filter(group_id=message.group_id).first()
    member = link and identity and (user := people.admitted(identity)) and member_in(link, user)
    with writing_group(link.group_id) if link else writing(shared=True):
        if storing.claim([row]) and member and copy and message:
            message.refresh_from_db()
            messages.react(member, message, reacted.emoji, on=reacted.on)
            mark = [reacted.emoji, member.subject]
            marks = [other for other in copy.reactions if other != mark] + [mark] * reacted.on
            RemoteMessage.objects.filter(id=copy.id).update(reactions=marks)
