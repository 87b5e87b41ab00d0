"""Each agent at work, seen through the API."""

import json
import secrets
from datetime import datetime

import pytest

from tests.harness.model_server import LIMIT_SECONDS
from tests.harness.real_agents import KEY, SET_UPS, Chat, server_with_agents, set_up_agent
from tests.harness.waiting import eventually


@pytest.fixture(scope="module", params=SET_UPS)
def chat(request, model, tmp_path_factory):
    """Shared by the tests, which saves starting the agent for each."""
    with server_with_agents(tmp_path_factory.mktemp(request.param)) as server:
        set_up_agent(server.set_up(), request.param, model)
        yield Chat(server, request.param)


def assert_replied(run, reply):
    assert (run["state"], run["reason_text"], run["reply"].strip()) == ("completed", None, reply)


def assert_used(chat, run, each, calls=1):
    """The model was called `calls` times for the run, and read `each` tokens each time."""
    usage, last_only = run["usage"], chat.agent == "opencode"
    counted = each if last_only else each * calls
    aside = each // 2 if chat.agent == "claude" else 0  # it also counts the calls that it makes for itself
    assert counted <= usage["input_tokens"] <= counted + aside
    assert (usage["output_tokens"] > 0, usage["partial"]) == (True, last_only and calls > 1)
    assert (usage["cost"] is not None) == (chat.agent in ("claude", "opencode"))


def test_a_reply_streams(chat):
    with chat.admin.socket() as socket:
        run = chat.ask("[[think Let me count.]][[slow 8 0.25]]")
        assert "word7" not in socket.until("run.text", run=run)["data"]["text"]
    run = chat.admin.finish(run)
    assert_replied(run, " ".join(f"word{number}" for number in range(8)))
    assert "Let me count." in chat.steps(run, "thought")[0]["output"]


def test_a_write_waits_for_permission_and_then_lands(chat):
    file = chat.folder / "allowed.txt"
    run = chat.ask(f"[[say I will write it.]][[write {file} 你好, world]][[say Written.]]")
    approval = chat.admin.approval(run)
    assert approval["kind"] == "edit"
    assert "allowed.txt" in approval["preview"]
    assert "+你好, world" in approval["preview"]
    assert not file.exists()

    run = chat.admin.finish(run, "once")
    assert_replied(run, "Written.")
    assert file.read_text() == "你好, world\n"
    (step,) = chat.steps(run, "edit")
    assert (step["status"], [change["path"] for change in step["changes"]]) == ("completed", ["allowed.txt"])


def test_a_denied_write_does_not_land(chat):
    file = chat.folder / "denied.txt"
    run = chat.finish(f"[[write {file} text]]", "deny")
    assert (run["state"], file.exists()) == ("completed", False)
    assert [approval["state"] for approval in chat.admin.all(f"/runs/{run['id']}/approvals")] == ["denied"]
    assert [step["status"] for step in chat.steps(run, "edit")] == ["failed"]


def test_a_command_cannot_write_without_permission(chat):
    script = "[[run touch unasked.txt]]"
    if chat.agent == "codex":  # it first tries in a read-only sandbox, and asks only to leave that
        script += '[[call exec_command {"cmd": "touch unasked.txt", "sandbox_permissions": "require_escalated"}]]'
    run = chat.ask(script)
    assert "touch unasked.txt" in chat.admin.approval(run)["preview"]
    assert chat.admin.finish(run, "deny")["state"] == "completed"
    assert not (chat.folder / "unasked.txt").exists()


def test_a_step_holds_a_commands_output_and_exit_code(chat):
    (chat.folder / "check.sh").write_text('echo "checked $1"; exit "$1"')
    run = chat.finish("[[usage 30000]][[run sh check.sh 0]][[run sh check.sh 3]][[say Checked.]]")
    assert_replied(run, "Checked.")
    assert_used(chat, run, 30_000, calls=3)
    steps = chat.steps(run, "execute")
    for step, code in zip(steps, (0, 3), strict=True):
        assert f"sh check.sh {code}" in step["command"]
        assert step["output"].strip() == f"checked {code}"
        assert step["exit_code"] == (None if chat.agent == "gemini" else code)  # it tells no client


def test_a_command_sees_nothing_of_the_server(chat):
    (chat.folder / "variables.sh").write_text("env")
    (step,) = chat.steps(chat.finish("[[run sh variables.sh]]"), "execute")
    assert "HOME=" in step["output"]
    assert "GONGGONG_SETUP_TOKEN" not in step["output"]


def test_stopping_ends_a_long_command(chat):
    (chat.folder / "long.sh").write_text("sleep 987")
    run = chat.ask("[[usage 20000]][[run sh long.sh]]")

    def sleeping():
        if chat.admin.run(run)["state"] == "waiting_approval":
            chat.admin.post(f"/approvals/{chat.admin.approval(run)['id']}/decision", decision="once")
        return "sleep" in [process.info["name"] for process in chat.processes()]

    eventually(sleeping)
    chat.admin.post(f"/runs/{run}/stop")
    usage = chat.admin.reach(run, "stopped")["usage"]
    assert usage["partial"]
    assert usage["tokens"] is None if chat.agent == "opencode" else usage["tokens"] >= 20_000
    assert chat.processes() == []
    assert_replied(chat.finish("[[recall long.sh]]"), "recall=yes")


def test_the_conversation_outlives_an_idle_stop_and_a_restart(chat):
    word = secrets.token_hex(4)
    chat.admin.patch("/parameters", agent_idle_seconds=1)
    assert_replied(chat.finish(f"Remember {word}. [[say Noted.]]"), "Noted.")
    chat.admin.patch("/parameters", agent_idle_seconds=600)
    eventually(lambda: not chat.processes())
    after_idling = chat.finish(f"[[usage 50000]][[recall {word}]]")
    chat.server.restart()
    after_restart = chat.finish(f"[[usage 50000]][[recall {word}]]")
    if cost := after_idling["usage"]["cost"]:  # the agent's own figure has doubled
        assert after_restart["usage"]["cost"] == pytest.approx(cost, rel=0.4)
    for run in (after_idling, after_restart):
        assert_used(chat, run, 50_000)
        assert_replied(run, "recall=yes")
        assert "conversation_restarted" not in [notice["code"] for notice in run["notices"]]


def test_the_model_follows_the_bot_in_mid_conversation(chat, model):
    _, usual, other = SET_UPS[chat.agent]
    for chosen, expected in (("", usual), (other, other)):
        chat.admin.patch(f"/bots/{chat.bot}", model=chosen)
        word = secrets.token_hex(4)
        run = chat.finish(f"[[say {word}]]")
        chat.admin.patch(f"/bots/{chat.bot}", model="")
        assert_replied(run, word)
        assert model.models_asked(word) == {expected}


def test_a_providers_error_fails_the_run(chat):
    run = chat.finish("[[fail 400]]")
    assert (run["state"], run["reason"], run["reply"]) == ("failed", "agent_error", "")
    assert "scripted HTTP 400" in run["reason_text"]


def test_a_providers_limit_pauses_the_run_until_the_time_that_it_names(chat, gate):
    before = chat.finish(f"Remember {(word := secrets.token_hex(4))}. [[say Noted.]]")
    run = chat.admin.reach(chat.ask(f"[[limit {gate}]][[recall {word}]]"), "paused")
    assert (run["reason"], run["reply"]) == ("agent_limited", "")
    named = datetime.fromisoformat(run["resumes_at"]) - datetime.fromisoformat(before["ended_at"])
    assert named.total_seconds() == pytest.approx(LIMIT_SECONDS, abs=120)

    gate.touch()
    chat.server.end_pause(run["id"])
    run = chat.admin.finish(run["id"], timeout=120)
    assert_replied(run, "recall=yes")
    assert "conversation_restarted" not in [notice["code"] for notice in run["notices"]]


def test_a_wrong_key_fails_and_a_retry_works_once_it_is_put_right(chat, model):
    set_up_agent(chat.admin, chat.agent, model, key="sk-sample-wrong")
    run = chat.finish("[[say Signed in.]]")
    set_up_agent(chat.admin, chat.agent, model)
    assert (run["state"], run["reason"], run["reply"]) == ("failed", "agent_auth", "")
    assert "Set it up with a valid key" in run["reason_text"]
    assert_replied(chat.admin.finish(chat.admin.post(f"/runs/{run['id']}/retry")["id"]), "Signed in.")


def test_a_conversation_from_a_terminal_is_carried_on_where_the_agent_can_list_it(chat, model):
    word, lists = secrets.token_hex(4), chat.agent != "gemini"
    if lists:
        chat.in_terminal(model, f"release {word}")
    command = chat.admin.send(chat.group, f"/attach session {word}")

    def answer():
        return [
            each["text"] for each in chat.admin.all(f"/groups/{chat.group}/messages") if each["quote"] == command["id"]
        ]

    (told,) = eventually(answer, timeout=120)
    if not lists:
        assert told == "Gemini CLI cannot list its conversations."
        return
    assert "attached the conversation" in told
    model.requests.clear()
    run = chat.finish("[[say Carried on.]]")
    assert_replied(run, "Carried on.")
    assert run["notices"] == []
    assert any(f"release {word}" in json.dumps(body) for body in model.requests if body.get("tools"))
    command = chat.admin.get(f"/runs/{run['id']}/terminal")["command"]
    assert command.startswith(f"cd {chat.folder} && ")
    assert f" {chat.agent} " in command
    assert KEY not in command
