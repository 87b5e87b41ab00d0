"""Appends, images, compaction and the bot's tools with each agent, seen through the API."""

import io
import json
import secrets

import pytest
from PIL import Image

from tests.harness.real_agents import SET_UPS, Chat, server_with_agents, set_up_agent
from tests.harness.waiting import eventually

# Codex shows MCP tools outright only to a model that it does not know. OpenCode gives images only to one known to see.
CHANGES = {"codex": {"model": "sample-large"}, "opencode": {"provider": "qwen", "model": "qwen3.7-plus"}}


@pytest.fixture(scope="module", params=SET_UPS)
def chat(request, model, tmp_path_factory):
    agent = request.param
    with server_with_agents(tmp_path_factory.mktemp(agent)) as server:
        set_up_agent(server.set_up(), agent, model, **CHANGES.get(agent, {}))
        chat = Chat(server, agent, skills="global")
        chat.admin.patch("/parameters", messages_per_minute=1000)
        chat.admin.add_bot(chat.group, "qa")
        yield chat


def assert_replied(run, reply):
    assert (run["state"], run["reason_text"], run["reply"].strip()) == ("completed", None, reply)


def asked_about(model, word):
    """The latest request with tools that held this word, as text."""
    return [text for body in model.requests if body.get("tools") and word in (text := json.dumps(body))][-1]


def run_until_waiting(chat, after=""):
    """A run whose command waits for the file `go`."""
    (chat.folder / "go").unlink(missing_ok=True)
    (chat.folder / "wait.sh").write_text("until [ -e go ]; do sleep 0.1; done")
    run = chat.ask(f"[[run sh wait.sh]]{after}")

    def waiting():
        if chat.admin.run(run)["state"] == "waiting_approval":
            chat.admin.post(f"/approvals/{chat.admin.approval(run)['id']}/decision", decision="once")
        return is_waiting(chat)

    eventually(waiting, timeout=120)
    return run


def is_waiting(chat):
    return any(process.info["cmdline"] == ["sh", "wait.sh"] for process in chat.processes())


def addition(chat, message):
    (added,) = next(m for m in chat.admin.all(f"/groups/{chat.group}/messages") if m["id"] == message["id"])[
        "additions"
    ]
    return added["state"]


def test_the_model_is_told_of_the_tools_and_finds_the_installed_skills(chat, model):
    word = secrets.token_hex(4)
    assert_replied(chat.finish(f"[[say {word}]]"), word)
    assert "gonggong bot handoff NAME" in asked_about(model, word)
    assert "gonggong-orchestration" in asked_about(model, word)


def test_an_append_ends_the_command_and_goes_on_in_the_same_run(chat):
    run = run_until_waiting(chat)
    message = chat.admin.send(chat.group, "/compact is only a word here. [[recall wait.sh]]", append_to=run)
    assert_replied(chat.admin.finish(run), "recall=yes")
    assert (addition(chat, message), is_waiting(chat)) == ("taken", False)


def test_an_append_withdraws_a_pending_request(chat):
    escalated = json.dumps({"cmd": "touch no", "sandbox_permissions": "require_escalated"})
    run = chat.ask(f"[[call exec_command {escalated}]]" if chat.agent == "codex" else "[[run touch no]]")
    chat.admin.approval(run)
    chat.admin.send(chat.group, "[[say Left alone.]]", append_to=run)
    assert_replied(chat.admin.finish(run), "Left alone.")
    assert [approval["state"] for approval in chat.admin.all(f"/runs/{run}/approvals")] == ["withdrawn"]
    assert not (chat.folder / "no").exists()


def test_appends_in_quick_succession_all_reach_the_model(chat, model):
    words = [secrets.token_hex(4) for _ in range(4)]
    run = chat.ask(f"{words[0]} [[slow 600 0.1]]")
    chat.admin.reach(run, "running")
    scripts = [f"{words[1]} [[slow 600 0.1]]", f"{words[2]} [[slow 600 0.1]]", f"[[say {words[3]}]]"]
    messages = [chat.admin.send(chat.group, script, append_to=run) for script in scripts]
    assert_replied(chat.admin.finish(run), words[3])
    assert [addition(chat, message) for message in messages] == ["taken"] * 3
    places = [asked_about(model, words[3]).rindex(word) for word in words]
    assert places == sorted(places)


def test_a_request_that_is_interrupted_while_it_is_answered_still_reaches_the_model(chat, model):
    asked, added = secrets.token_hex(4), secrets.token_hex(4)
    run = chat.ask(f"{asked} [[slow 600 0.1]]")
    eventually(lambda: chat.admin.run(run)["reply"], timeout=120)
    chat.admin.send(chat.group, f"[[say {added}]]", append_to=run)
    assert_replied(chat.admin.finish(run), added)
    assert asked in asked_about(model, added)


def test_a_further_mention_steers_or_else_queues(chat):
    chat.admin.patch(f"/groups/{chat.group}/bots/{chat.bot}", queue_mode="steer")
    run = run_until_waiting(chat, "[[say Not steered.]]")
    message = chat.admin.send(chat.group, "@dev [[say Steered.]]")
    chat.admin.patch(f"/groups/{chat.group}/bots/{chat.bot}", queue_mode="followup")
    (chat.folder / "go").touch()
    run = chat.admin.finish(run)
    assert [step["status"] for step in chat.steps(run, "execute")] == ["completed"]
    if chat.agent in ("claude", "codex"):
        assert_replied(run, "Steered.")
        assert addition(chat, message) == "taken"
    else:
        assert_replied(run, "Not steered.")
        assert_replied(chat.admin.finish(chat.admin.all(f"/groups/{chat.group}/runs")[0]["id"]), "Steered.")


def test_an_image_reaches_the_model(chat, model):
    word, content = secrets.token_hex(4), io.BytesIO()
    Image.new("RGB", (64, 48), "teal").save(content, "PNG")
    image = chat.admin.upload(chat.group, "截图.png", content.getvalue(), "image/png")
    assert_replied(
        chat.admin.finish(chat.admin.ask(chat.group, f"@dev [[say {word}]]", attachments=[image["id"]])), word
    )
    assert any(start in asked_about(model, word) for start in ("iVBORw0KGgo", "/9j/", "UklGR"))  # PNG, JPEG, WebP
    assert (chat.folder / ".gonggong/attachments" / image["id"] / "截图.png").read_bytes() == content.getvalue()


def test_a_message_without_words_gives_the_model_no_empty_block(chat, model):
    name = f"{secrets.token_hex(4)}.txt"
    file = chat.admin.upload(chat.group, name, b"sample")
    assert chat.admin.finish(chat.admin.ask(chat.group, "@dev", attachments=[file["id"]]))["state"] == "completed"
    assert '"text": ""' not in asked_about(model, name)  # providers refuse it


def assert_handed_off_unasked(chat, script):
    run = chat.admin.finish(chat.ask(script), "deny", timeout=120)
    assert (run["state"], chat.admin.all(f"/runs/{run['id']}/approvals")) == ("completed", [])
    assert run["handoffs"], run["reply"]
    second = eventually(lambda: chat.admin.run(run["id"])["handoffs"][0]["run"])
    assert chat.admin.finish(second)["hop"] == 1


def test_a_handoff_by_command_asks_nobody(chat):
    command = "gonggong bot handoff qa 'Check the \"login\" page; thanks!'"
    script = f"[[run {command}]]"
    if chat.agent == "codex":  # its sandbox blocks the socket, and the refusal tells it to leave that
        script += f"[[call exec_command {json.dumps({'cmd': command, 'sandbox_permissions': 'require_escalated'})}]]"
    assert_handed_off_unasked(chat, script)


def test_a_handoff_by_mcp_asks_nobody(chat, model):
    if chat.agent == "gemini":  # it starts no MCP server in a folder that its user has not trusted
        chat.finish(f"[[say {(word := secrets.token_hex(4))}]]")
        assert "Have another bot in this group start" not in asked_about(model, word)
        return
    arguments = {"bot": "qa", "task": "Check the login page."}
    script = f"[[call handoff {json.dumps(arguments)}]]"
    if chat.agent == "qwen":  # it keeps MCP tools behind a search
        name = "mcp__gonggong__handoff"
        script = f"[[call tool_search {json.dumps({'query': f'select:{name}'})}]]"
        script += f"[[call tool_call {json.dumps({'name': name, 'arguments': arguments})}]]"
    assert_handed_off_unasked(chat, script)


def test_compacting_drops_old_steps_and_the_guidance_comes_again(chat, model):
    chat.finish("[[run echo something to forget]]")
    chat.finish("[[say And more.]]")
    chat.admin.send(chat.group, "/compact @dev")
    run = chat.admin.finish(chat.admin.all(f"/groups/{chat.group}/runs")[0]["id"], timeout=120)
    if chat.agent == "gemini":
        assert run["reason"] == "compact_unsupported"
        return
    assert run["state"] == "completed", run["reason_text"]
    assert run["reply"].strip() or "compacted" in [notice["code"] for notice in run["notices"]]
    word = secrets.token_hex(4)
    assert_replied(chat.finish(f"[[say {word}]]"), word)
    after = asked_about(model, word)
    assert ("call_step" in after, "gonggong bot handoff NAME" in after) == (False, True)
