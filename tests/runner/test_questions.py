"""Questions, by the bot's tool and in the forms that real agents send."""

import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from gonggong.protocol.orders import Answer, Decide
from gonggong.runner.forms import Form
from tests.runner.machine import SAMPLE_TOKEN, until

FOUR = [
    {"text": "用哪个数据库？", "options": ["SQLite", "Postgres"]},
    {"text": "Which tests?", "kind": "multiple", "options": ["unit", "browser"]},
    {"text": "Ship it?", "kind": "yes_no"},
    {"text": "Anything else?"},
]


@pytest.mark.parametrize("script", ["[[questions {}]]", "[[run gonggong bot ask --json '{}']]"])
async def test_four_questions_wait_for_their_answers(machine, script):
    card = machine.begin(script.format(json.dumps(FOUR)))
    asked = await card.answer(["Postgres"], ["unit", "browser"], ["no"], None)
    await card.answer(["SQLite"], None, None, None)
    assert [question.kind for question in asked.questions] == ["single", "multiple", "yes_no", "text"]
    first, second, third, fourth = (await card.ended()).reply.split("\n\n")
    assert first == "result: Question: 用哪个数据库？\nAnswer: Postgres"
    assert (second.endswith("Answer: unit; browser"), third.endswith("Answer: no")) == (True, True)
    assert "state your assumptions" in fourth
    assert not card.events("permission_asked") + card.events("permission_withdrawn")


async def test_the_command_takes_a_question_and_its_options_as_arguments(machine):
    card = machine.begin("[[run gonggong bot ask 'Which?' --option a --option b --multiple]]")
    (question,) = (await card.answer(["in my own words"])).questions
    assert (question.kind, [option.label for option in question.options]) == ("multiple", ["a", "b"])
    assert "Answer: in my own words" in (await card.ended()).reply


async def test_bad_questions_are_refused_with_the_reason(machine):
    mistakes = {
        "a b c d e": "at most 4",
        "' '": "questions.0.text",
        "a --option only": "two or more",
        "a --yes-no --option b": "no options",
        "--json '[{'": "--json",
    }
    card = await machine.run("".join(f"[[run gonggong bot ask {arguments}]]" for arguments in mistakes))
    for step, words in zip(card.steps, mistakes.values(), strict=True):
        assert (step.status, words in step.output) == ("failed", True), step.output
    assert not card.events("questions_asked")


@pytest.mark.parametrize("verb", ["question", "elicit"])
async def test_a_secret_in_a_question_is_masked_and_its_option_can_still_be_chosen(machine, verb):
    card = machine.begin(f"[[{verb} Use {SAMPLE_TOKEN}? | key {SAMPLE_TOKEN} | none]]")
    (question,) = (await card.questioned()).questions
    assert SAMPLE_TOKEN not in question.model_dump_json()
    await card.answer([question.options[0].label])
    assert "key " in (await card.ended()).reply


@pytest.mark.parametrize("verb", ["question", "elicit"])
async def test_a_stop_and_an_append_withdraw_questions(machine, verb):
    card = machine.begin(f"[[{verb} First? | a | b]]")
    first = await card.questioned()
    card.append("more", f"[[{verb} Second? | a | b]]")
    second = await card.questioned(2)
    machine.runner.accept(Answer(run=card.order.run, key=first.key, answers=[["a"]]))
    machine.runner.accept(Decide(run=card.order.run, key=second.key, allow=True))
    await card.stop()
    assert [event.key for event in card.events("permission_withdrawn")] == [first.key, second.key]
    assert card.outcome == "stopped"


async def test_waiting_for_an_answer_is_no_stall(machine):
    card = machine.begin("[[elicit Which? | a | b]]", stall_seconds=1)
    await card.questioned()
    await machine.run("[[sleep 1.5]]", seat="clock", workspace=machine.elsewhere())
    await card.answer(["b"])
    assert ((await card.ended()).outcome, card.reply) == ("completed", "result: b")


async def test_a_waiting_call_shows_progress_blocks_no_other_and_is_withdrawn_when_given_up(machine):
    card = machine.begin("[[servers]] [[wait never]]")
    (entry,) = json.loads(await until(lambda: card.reply))
    env = {variable["name"]: variable["value"] for variable in entry["env"]}
    progress = []

    async def note(*news):
        progress.append(news)

    async with Client(StdioServerParameters(command=entry["command"], args=entry["args"], env=env)) as client:
        asking = asyncio.create_task(client.call_tool("ask", {"questions": FOUR}, progress_callback=note))
        await until(lambda: progress)
        assert (await client.call_tool("bots", {})).content[0].text == "done"
        asking.cancel()
        (withdrawn,) = await until(lambda: card.events("permission_withdrawn"))
    assert (withdrawn.key, card.events("ended")) == ((await card.questioned()).key, [])


async def test_qwens_questions_come_as_a_request_for_permission(machine):
    asked = [{"question": "Which?", "multiSelect": True, "options": [{"label": "a", "description": "The first"}]}]
    request = {"toolCall": {"toolCallId": "1", "_meta": {"qwenQuestions": asked}}}
    card = machine.begin(f"[[ask {json.dumps(request, indent=1)}]]")
    (question,) = (await card.answer(["a"])).questions
    assert (question.kind, question.options[0].description) == ("multiple", "The first")
    assert json.loads((await card.ended()).reply)["optionId"] == "option-allow_once"


def form(**properties):
    return Form({"message": "Sample", "requestedSchema": {"properties": properties}})


def test_a_forms_fields_keep_their_types():
    asked = form(
        sure={"type": "boolean"},
        count={"type": "integer"},
        size={"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
        tags={"type": "array", "items": {"enum": ["a", "b"]}},
    )
    assert [question.kind for question in asked.questions] == ["yes_no", "text", "single", "multiple"]
    content = {"sure": False, "count": 3, "size": "s", "tags": ["b"]}
    assert asked.filled([["no"], ["3"], ["Small"], ["b"]], "-") == {"action": "accept", "content": content}
    assert asked.filled([["perhaps"], ["many"], None, None], "-") == {"action": "decline"}


def test_own_words_and_a_timeout_go_in_the_field_for_them():
    asked = form(
        db={"type": "string", "title": "Which?", "enum": ["a", "None of the above"], "_meta": {"codex": {}}},
        db_note={"type": "string", "_meta": {"codex": {"questionId": "db"}}},
    )
    assert [(question.text, len(question.options)) for question in asked.questions] == [("Which?", 1)]
    assert asked.filled([["b, please"]], "go on")["content"] == {"db_note": "b, please"}
    assert asked.filled([None], "go on")["content"] == {"db_note": "go on"}


@pytest.mark.parametrize(
    "properties",
    [{name: {} for name in "abcde"}, {"key": {"_meta": {"codex": {"isSecret": True}}}}, {"n": {"enum": [0] * 21}}, 7],
)
async def test_a_form_that_suits_no_card_is_declined(machine, properties):
    card = await machine.run(f"[[form {json.dumps({'requestedSchema': {'properties': properties}}, indent=1)}]]")
    assert (card.reply, card.notices) == ('result: {"action": "decline"}', ["form_declined"])
