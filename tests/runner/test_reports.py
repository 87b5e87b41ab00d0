import json
import subprocess
from itertools import groupby

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gonggong.protocol.base import MAX_DETAIL, MAX_REPLY, MAX_TITLE
from gonggong.runner.clipping import Excerpt, scrub
from gonggong.runner.patches import unified_patch
from tests.runner.machine import until


def update(name, /, **fields):
    return f"[[update {json.dumps({'sessionUpdate': name, **fields}, indent=1)}]]"


def words(text, **fields):
    return update("agent_message_chunk", content={"type": "text", "text": text}, **fields)


@pytest.mark.parametrize(
    ("script", "reply"),
    [
        ("[[say plain]] [[say  text]]", "plain text"),
        ("[[say before]] [[read a]] [[say after]]", "after"),
        ("[[say before]] [[read a]] [[say \n]]", "before"),
        ("[[end end_turn]]", ""),
        (words("one", messageId="1") + words("two", messageId="2"), "one\n\ntwo"),
    ],
    ids=["text only", "after a tool", "the last text there was", "empty", "two messages"],
)
async def test_reply_dropped(machine, script, reply):
    card = await machine.run(script)
    assert (card.outcome, card.reply) == ("completed", reply)


async def test_the_whole_process_is_told_in_order(machine):
    (machine.folder / "说明.md").write_text("old\n")
    card = await machine.allow(
        "[[think a]] [[think b]] [[plan +look | >edit | test]] [[say Looking]] [[read 说明.md]] [[write 说明.md new\n]]"
        "[[run echo one; echo two; exit 2]] [[usage 300 1000]] [[say Done]]"
    )
    thought, text, read, edit, command = card.steps
    assert (thought.kind, thought.output, text.kind, text.output) == ("thought", "ab", "text", "Looking")
    assert (read.kind, read.paths, read.output) == ("read", ["说明.md"], "old\n")
    assert edit.changes[0].patch == "--- a/说明.md\n+++ b/说明.md\n@@ -1,1 +1,1 @@\n-old\n+new\n"
    assert (command.command, command.output, command.exit_code) == ("echo one; echo two; exit 2", "one\ntwo\n", 2)
    # A last letter that could begin a known secret, such as a bound machine's token, comes as a piece of its own.
    parts = groupby(card.events("text"), lambda piece: piece.part)
    assert [(part, "".join(piece.text for piece in pieces)) for part, pieces in parts] == [(0, "Looking"), (1, "Done")]
    assert [entry.status for entry in card.events("plan")[0].entries] == ["completed", "in_progress", "pending"]
    assert [(usage.used, usage.size) for usage in card.events("context")] == [(300, 1000)]


async def test_text_streams_with_the_first_piece_alone_and_later_ones_merged(machine):
    card = machine.begin("[[slow 2000 0]] [[wait go]]")
    await until(lambda: card.reply == "".join(f"word{number} " for number in range(2000)))
    assert card.events("text")[0].text == "word0 "
    assert len(card.events("text")) < 500


async def test_a_growing_step_is_merged_and_keeps_its_head_and_tail(machine):
    card = await machine.allow("[[run seq 12000]] [[say done]]")
    output = card.steps[0].output
    assert output.startswith("1\n2\n")
    assert output.endswith("\n12000\n")
    assert "characters omitted" in output
    assert len(card.events("step")) < 200


async def test_huge_tool_output(machine):
    card = await machine.run("[[huge 12000000]] [[say finished]]")
    output = card.steps[0].output
    assert (card.outcome, card.reply, output[:4], output[-4:]) == ("completed", "finished", "head", "tail")
    assert "characters omitted" in output
    assert len(output) <= MAX_DETAIL


async def test_a_line_past_all_limits_is_skipped(machine):
    card = await machine.run("[[huge 70000000]] [[say finished]]")
    assert (card.outcome, card.reply, card.steps[0].output) == ("completed", "finished", "")


async def test_a_huge_reply_and_a_huge_step_are_clipped(machine):
    diffs = [{"type": "diff", "path": f"/{'p' * 400}{n}", "newText": "line\n" * 3000} for n in range(50)]
    big = "x" * 200_000
    call = update("tool_call", toolCallId="1", title=big, rawInput={"command": big}, rawOutput=big, content=diffs)
    card = await machine.run(f"{call} [[big 300000]] [[say more]]")
    assert len(card.reply) == MAX_REPLY
    assert card.reply.endswith("omitted …]")
    assert len(card.steps[0].title) == MAX_TITLE
    assert len(card.steps[0].model_dump_json()) < 2.2 * MAX_DETAIL


async def test_nonsense_from_an_agent_is_skipped_or_scrubbed(machine):
    script = [
        "[[raw Welcome!]] [[raw 5]] [[raw {}]]",
        f"[[raw {'[' * 5000}]]",
        update("unheard_of"),
        update("usage_update", used="many", size=0),
        update("plan", entries=[3, {"content": "a\0", "status": {}}]),
        update("tool_call", toolCallId=7, kind=["?"], title="\ud800", content=5, locations=[{"path": "\0"}]),
        words("a\0b\udc00😀"),
    ]
    card = await machine.run(" ".join(script))
    assert (card.outcome, card.reply) == ("completed", "a\ufffdb\ufffd😀")
    assert [(step.kind, step.title, step.status) for step in card.steps] == [("other", "\ufffd", "completed")]


async def test_updates_are_merged_by_id_until_the_id_is_used_again(machine):
    fenced = [{"type": "content", "content": {"type": "text", "text": "```console\nhi\n```"}}]
    script = [
        update("tool_call", toolCallId="a", title="Terminal", kind="execute", rawInput={}),
        update("tool_call_update", toolCallId="a", title="Greet", rawInput={"command": ["echo", "h i"]}),
        update("tool_call_update", toolCallId="a", status="completed", content=fenced, rawOutput={"exitCode": 0}),
        update("tool_call", toolCallId="a", title="Second"),
    ]
    first, second = (await machine.run(" ".join(script))).steps
    assert (first.title, first.command, first.output, first.exit_code) == ("Greet", "echo 'h i'", "hi", 0)
    assert (second.title, second.command) == ("Second", "")


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(pieces=st.lists(st.text(max_size=300), max_size=12))
def test_an_excerpt_is_the_text_or_its_two_ends(pieces):
    excerpt = Excerpt(100)
    for piece in pieces:
        excerpt.add(piece)
    whole = scrub("".join(pieces))
    clipped = f"{whole[:25]}\n[… {len(whole) - 50:,} characters omitted …]\n{whole[-25:]}"
    assert str(excerpt) == (whole if len(whole) <= 100 else clipped)


def assert_git_applies(folder, before, after):
    (folder / "file").write_bytes(before.encode())
    if before != after:
        patch = unified_patch("file", before, after)
        subprocess.run(["git", "apply"], input=patch.encode(), cwd=folder, check=True)
    assert (folder / "file").read_bytes() == after.encode()


FILES = st.lists(st.sampled_from(["a\n", "b\n", "a\n" * 8, "c\r\n", "\n", "末", "\f"]), max_size=15).map("".join)


@pytest.mark.usefixtures("home")
@settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(head=FILES, before=FILES, after=FILES, tail=FILES)
def test_git_can_apply_a_patch(tmp_path, head, before, after, tail):
    assert_git_applies(tmp_path, head + before + tail, head + after + tail)


@pytest.mark.usefixtures("home")
def test_patches_of_long_files(tmp_path):
    before = "".join(f"line {number}\n" for number in range(20_000))
    assert len(unified_patch("file", before, before.replace("line 12345\n", "")).splitlines()) == 10
    assert_git_applies(tmp_path, before, before.replace("55\n", "fifty-five\n"))
