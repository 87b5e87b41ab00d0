"""What real agents were seen to send, replayed by the mock."""

import json

import pytest


def update(variant, /, **fields):
    return f"[[update {json.dumps({'sessionUpdate': variant, **fields})}]]"


def message(text, name):
    return update("agent_message_chunk", content={"type": "text", "text": text}, messageId=name)


BREAKDOWN = update("session_info_update", _meta={"codex": {"threadStatus": {"type": "systemError"}}})


@pytest.mark.parametrize(
    ("ending", "code", "detail"),
    [
        (f"{BREAKDOWN}[[say unexpected status 404]]", "agent_error", "unexpected status 404"),
        (f"{BREAKDOWN}[[auth]]", "agent_auth", "Authentication required"),
        (message("Failed to authenticate. API Error: 401 no", "b") + "[[auth]]", "agent_auth", "API Error: 401 no"),
        (message("API Error: 529 busy", "b") + "[[error]]", "agent_error", "API Error: 529 busy"),
        ("[[error API key not valid.]]", "agent_auth", "API key not valid."),
    ],
)
async def test_an_error_moves_from_the_reply_to_the_reason(machine, ending, code, detail):
    card = await machine.run(message("Half an answer.", "a") + ending)
    assert (card.outcome, card.reply) == (code, "Half an answer.")
    assert detail in card.ending.reason.params["detail"]


async def test_a_warning_is_a_notice_and_is_given_once(machine):
    script = update("notice", severity="warning", title="Unknown model") + "[[say Hello.]]"
    first = await machine.run(script)
    second = await machine.run(script, session=first.session)
    assert (first.reply, first.notices, second.notices) == ("Hello.", ["agent_warning"], [])


async def test_a_command_that_comes_only_as_a_title_is_previewed_whole(machine):
    command = "echo " + "x" * 1000 + "\nrm notes.txt"
    call = {"toolCallId": "1", "kind": "execute", "title": command}
    call["content"] = [{"type": "content", "content": {"type": "text", "text": "(Says hello)"}}]
    card = machine.begin(f"[[ask {json.dumps({'toolCall': call})}]]")
    assert (await card.asked()).preview == command
