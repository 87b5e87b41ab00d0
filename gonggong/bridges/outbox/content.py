"""What one delivery should show as things now stand, alone or as a digest of several."""

import sys
from dataclasses import dataclass, field, replace
from datetime import datetime

from gonggong.bridges.contract.posts import Post, Upload
from gonggong.bridges.models import Delivery
from gonggong.bridges.outbox import cards
from gonggong.bridges.outbox.parts import RETIRED, unsent
from gonggong.bridges.outbox.rendering import Posts, Screen, clip, message_post, notice_post, shown_as_image, uploads
from gonggong.bridges.outbox.splitting import split
from gonggong.groups.attachments import stored_file
from gonggong.groups.models import Attachment, Message
from gonggong.runs import asks
from gonggong.runs.models import ACTIVE, Approval, Question, Run, RunState

Kind = Delivery.Kind


@dataclass(frozen=True)
class Content:
    posts: Posts = field(default_factory=dict)
    whole: Post | None = None  # uncut, where it may go into a digest
    answers: Message | None = None  # the message that it is a reply to
    quotes: bool = False  # which it quotes even outside a thread
    progress: bool = False
    working: bool = False
    at: datetime | None = None  # its place in a digest, where that is not its message's


def screen_for(delivery: Delivery) -> Screen:
    return Screen(delivery.chat, delivery.group.language if delivery.group else (delivery.notice or {})["language"])


def content_of(delivery: Delivery) -> Content:
    screen = screen_for(delivery)
    content = _own_content(screen, delivery)
    if merged := list(delivery.merged.select_related("message__author")):
        own = [(delivery, content), *((each, _own_content(screen, each)) for each in merged)]
        own.sort(key=lambda pair: pair[1].at or (pair[0].message or pair[0]).created_at)
        posts = [each.whole for _, each in own if each.whole]
        return Content(screen.spread(digest := _digest(screen, posts)), digest) if posts else Content()
    return content


def _digest(screen: Screen, posts: list[Post]) -> Post:
    if not any(post.author for post in posts):  # only the server speaks, as when it answers a command
        return Post(text="\n\n".join(post.text for post in posts), literal=True)
    return Post(status=screen.say("im_digest", count=len(posts)), text="\n\n".join(map(entry, posts)))


def entry(post: Post) -> str:
    text = "".join(split(post.text, sys.maxsize, len))  # which closes a fence that would swallow the next entry
    heading = " ".join(filter(None, [f"**{post.author}**:" if post.author else "", post.status]))
    subject = post.verbatim and f"` {clip(' '.join(post.verbatim.replace('`', ' ').split()), 200)} `"
    return "\n".join(filter(None, [heading, text, subject, post.footer]))


def _own_content(screen: Screen, delivery: Delivery) -> Content:
    message = delivery.message
    if delivery.given:
        return _outside_content(screen, delivery.given)
    if not message:
        assert delivery.notice
        return Content({"0": (post := notice_post(screen, delivery.notice))}, post)
    if message.recalled:
        return Content()
    if delivery.kind == Kind.MESSAGE:
        post, files = message_post(screen, message), uploads(screen, message)
        return Content(screen.spread(post) | files, None if files or post.buttons else post, message.quote, quotes=True)
    run = Run.objects.select_related("seat__member", "requester", "trigger").get(card=message)
    if delivery.kind == Kind.RUN:
        return replace(_run_content(screen, run, delivery), answers=run.trigger, at=run.ended_at)
    asked: asks.Asked | None
    if asked := Approval.objects.filter(id=delivery.ref).first():
        post = cards.approval_post(screen, asked)
        posts = {"0": post}
    elif asked := Question.objects.filter(id=delivery.ref).first():
        posts = screen.spread(post := cards.question_post(screen, asked))
    else:
        return Content()
    if asked.state == asks.PENDING:
        return Content(posts, answers=run.trigger)
    if screen.abilities.window and unsent(delivery.parts) and asked.state != "expired":
        return Content()  # settled elsewhere before its turn came, and not worth a send
    return Content(posts, post, run.trigger, at=asked.created_at)


def _outside_content(screen: Screen, given: dict[str, str]) -> Content:
    """It always names its sender, so that it cannot pass for the server's own words."""
    post = Post(given["author"], screen.say("im_from_program"), text=given["text"], literal=given["kind"] == "text")
    if "file" not in given:
        return Content(screen.spread(post), post)
    if not (file := Attachment.objects.filter(id=given["file"]).first()):
        return Content()
    upload = Upload(file.name, stored_file(file.id), given["kind"] != "file" and shown_as_image(file))
    caption = screen.spread(replace(post, footer=screen.say("im_file", name=file.name)))
    return Content(caption | {file.id: Post(upload=upload)})


def _run_content(screen: Screen, run: Run, delivery: Delivery) -> Content:
    if run.state in ACTIVE:
        return Content(cards.progress_posts(screen, run), progress=True, working=run.state == RunState.RUNNING)
    post = cards.answer_post(screen, run)
    stub = Post(post.author, screen.say("im_answer_follows"))
    retired = {slot: stub for slot in delivery.parts if slot.endswith(RETIRED)}
    return Content(retired | screen.spread(post), post)
