"""No secret leaves a real runner. Every value is made up anew for its test."""

import json
import secrets
import uuid

import pytest
import tomlkit

from gonggong.protocol.base import MAX_DETAIL, MAX_PREVIEW, Workspace
from gonggong.protocol.calls import ListAgents, ListFolder, ReadChanges, ReadFile
from tests.runner.machine import until
from tests.runner.project import Project, begin_in, diff_of, lines
from tests.runner.test_bot_tools import Agent
from tests.runner.test_reports import update, words


def assert_kept(machine, secret):
    """Not even a piece of it is in anything that was sent."""
    sent = repr([machine.reports, machine.server.calls, machine.server.uploads])
    assert [at for at in range(len(secret) - 9) if secret[at : at + 10] in sent] == []


@pytest.fixture
async def token(machine):
    value = str(uuid.uuid4())
    machine.configure(DEMO_API_TOKEN=value)
    await machine.runner.answer(ListAgents())
    yield value
    assert_kept(machine, value)


async def test_secrets_in_chat(machine, token):
    card = machine.begin(
        f"[[run touch used; echo {token}]] [[write .env TOKEN={token}\n]]"
        f"[[say It is {token[:20]}]] [[wait go]] [[say {token[20:]}, or {token[:4]}]]"
    )
    assert (await card.decide(True, 1)).preview == "touch used; echo [secret]"
    assert (await card.decide(True, 2)).preview.endswith("\n+TOKEN=[secret]\n")
    await until(lambda: card.reply == "It is ")
    (machine.folder / "go").touch()
    await card.ended()
    command, edit = card.steps
    assert card.reply == f"It is [secret], or {token[:4]}"
    assert (command.command, command.output) == ("touch used; echo [secret]", "[secret]\n")
    assert edit.changes[0].patch.endswith("\n+TOKEN=[secret]\n")
    assert (machine.folder / ".env").read_text() == f"TOKEN={token}\n"


async def test_thoughts_plans_paths_and_last_words(machine, token):
    (machine.folder / token).write_text("empty")
    card = await machine.allow(
        f"[[think {token[:15]}]] [[think {token[15:]}]] [[plan use {token}]] [[read {token}]] [[crash 1 bad {token}]]"
    )
    thought, read = card.steps
    assert (thought.output, read.paths) == ("[secret]", ["[secret]"])
    assert card.events("plan")[0].entries[0].text == "use [secret]"
    assert card.ending.reason.params["detail"] == "bad [secret]"


@pytest.mark.parametrize("whole_each_time", [False, True])
async def test_a_running_step_never_shows_half_a_secret(machine, token, whole_each_time):
    def printed(before, text):
        content = [{"type": "content", "content": {"type": "text", "text": before + text}}]
        fields = {"content": content} if whole_each_time else {"_meta": {"terminal_output_delta": {"data": text}}}
        return update("tool_call_update", toolCallId="c", status="in_progress", **fields)

    start = f"it is {token[:20]}"
    card = machine.begin(f"{printed('', start)} [[wait go]] {printed(start, f'{token[20:]} sk-')}")
    await until(lambda: card.steps and card.steps[0].output == "it is ")
    (machine.folder / "go").touch()
    assert (await card.ended()).steps[0].output == "it is [secret] sk-"


async def test_held_words_come_out_before_a_tool_call_a_new_message_and_a_stop(machine):
    said = words("ghp_", messageId="1") + words("then sk-", messageId="2")
    card = machine.begin(f"[[say first sk]] [[read a]] {said} [[wait never]]")
    await until(lambda: card.reply == "ghp_\n\nthen ")
    await card.stop()
    assert (card.steps[0].output, card.reply) == ("first sk", "ghp_\n\nthen sk-")


@pytest.mark.parametrize(("length", "truncated"), [(2 * MAX_DETAIL, False), (MAX_PREVIEW, True)])
async def test_a_long_preview_is_masked_before_it_is_cut(machine, token, length, truncated):
    card = machine.begin(f"[[write big {token * (length // len('[secret]'))}]]")
    asked = await card.decide(False)
    await card.ended()
    assert (asked.truncated, "omitted" in asked.preview) == (truncated, truncated)


async def test_the_shell_agent_cuts_no_secret_of_another_agent_in_half(machine, token):
    (machine.folder / "log").write_text(f"{token}\n" * 2000)
    card = await machine.allow("cat log", agent="shell")
    assert card.reply.startswith("```\n[secret]\n")
    assert "characters omitted" in card.reply
    assert not set(card.reply.split("\n")) & {part for at in range(1, 36) for part in (token[:at], token[at:])}


@pytest.mark.parametrize(
    "settings",
    [
        lambda key: tomlkit.dumps({"agents": {"opencode": {"provider": "deepseek", "key": f"Bearer {key}"}}}),
        lambda key: f'[agents.opencode]\n# key = "{key}"\n',
        lambda key: f"[agents.opencode]\nkey = “{key}”\n",
    ],
    ids=["set up", "in a comment", "in a file with a mistake"],
)
async def test_the_keys_in_machine_toml(machine, settings):
    key = secrets.token_hex(16)
    (machine.data / "machine.toml").write_text(settings(key))
    assert "[secret]" in (await machine.allow(f"cat {machine.data}/machine.toml", agent="shell")).reply
    assert_kept(machine, key)


async def test_a_key_that_an_agent_inherits(machine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := str(uuid.uuid4()))
    path = machine.data / "machine.toml"
    mock = tomlkit.parse(path.read_text()).unwrap()["agents"]["mock"]
    path.write_text(tomlkit.dumps({"agents": {"codex": mock | {"mode": ""}}}))
    assert json.loads((await machine.run("[[env]]", agent="codex")).reply)["OPENAI_API_KEY"] == "[secret]"
    assert_kept(machine, key)


async def test_a_failed_clone(machine, token, tmp_path):
    report = await machine.prepare(Workspace(id="w2", kind="clone", url=f"file://{tmp_path}/{token}"))
    assert "[secret]" in report.model_dump_json()


async def test_what_a_bot_sends(machine, token):
    agent = await Agent.of(machine)
    (machine.folder / "notes.txt").write_text(f"key: {token}\n")
    assert await agent.bot("send", f"key: {token}", "--file", "notes.txt", "--button", token) == (0, "done")
    assert await agent.bot("handoff", "helper", f"use {token}") == (0, "done")
    (_, sent), (_, handed) = machine.server.calls
    assert (sent.text, sent.buttons, handed.task) == ("key: [secret]", ["[secret]"], "use [secret]")
    assert machine.server.uploads == [("notes.txt", b"key: [secret]\n")]


async def test_the_true_diff_and_the_file_browser(machine, token, tmp_path):
    project = Project(tmp_path / "project", machine.data)
    project.git("init")
    start = f"{'A' * 60}={token}\n" + "\n" * 5  # git quotes this line's first 80 bytes above the hunk
    project.commit({"settings": start + lines(1)})
    card = await begin_in(machine, project)
    project.write({"settings": f"{start}again={token}\n", f"{token}.txt": ""})
    await card.end()
    place = {"workspace": project.workspace}
    calls = (ReadFile(path="settings", **place), ListFolder(**place), ReadChanges(against="head", **place))
    answers = [await machine.runner.answer(call) for call in calls]
    assert diff_of(card).files["settings"].patch.endswith("\n+again=[secret]\n")
    assert answers[0].text.endswith("\nagain=[secret]\n")
    assert token[:10] not in repr(answers)
