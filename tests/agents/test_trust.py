"""What each agent brings before the policy, its questions and its plans, seen through the API."""

import functools
import json

import pytest

from tests.harness.real_agents import SET_UPS, Chat, server_with_agents, set_up_agent

READERS = {"opencode": ("read", "filePath"), "claude": ("Read", "file_path")}
PLANNERS = {"claude": ("EnterPlanMode", "ExitPlanMode"), "qwen": ("enter_plan_mode", "exit_plan_mode")}
ASKERS = {"claude": "AskUserQuestion", "codex": "request_user_input", "qwen": "ask_user_question"}


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with server_with_agents(tmp_path_factory.mktemp("trust")) as server:
        admin = server.set_up()
        admin.patch("/parameters", messages_per_minute=1000)
        for agent in SET_UPS:
            set_up_agent(admin, agent, model)
        yield server


@pytest.fixture(scope="module")
def chats(server):
    """One for each agent, shared by the tests, which saves starting it for each."""
    return functools.cache(lambda agent: Chat(server, agent))


@pytest.fixture
def chat(chats, agent):
    return chats(agent)


def with_agents(names):
    return pytest.mark.parametrize("agent", names)


def call(tool, **arguments):
    return f"[[call {tool} {json.dumps(arguments, indent=1)}]]"


def read(chat, file):
    tool, field = READERS.get(chat.agent, ("read_file", "file_path"))
    return call(tool, **{field: str(file)})


def run_unconfined(chat, command, **more):
    if chat.agent == "codex":
        return call("exec_command", cmd=command, sandbox_permissions="require_escalated", **more)
    return f"[[run {command}]]"


def set_policy(chat, mode, **deny):
    rules = [{"kind": kind, "pattern": pattern} for kind, pattern in deny.items()]
    chat.admin.patch(f"/bots/{chat.bot}", approval_mode=mode, deny_rules=rules)


def asked(chat, run):
    return [approval["kind"] for approval in chat.admin.all(f"/runs/{run['id']}/approvals")]


def notices(run):
    return [notice["code"] for notice in run["notices"]]


@with_agents(SET_UPS)
def test_a_denied_write_leaves_the_file_untouched_and_an_allowed_one_can_be_undone(chat):
    set_policy(chat, "ask")
    (file := chat.folder / "说明.md").write_text("before\n")
    script = f"{'' if chat.agent == 'codex' else read(chat, file)}[[write {file} after]]"
    denied = chat.finish(script, "deny")
    assert (asked(chat, denied), file.read_text()) == (["edit"], "before\n")

    allowed = chat.finish(script)
    assert (asked(chat, allowed), file.read_text()) == (["edit"], "after\n")
    assert [change["path"] for change in chat.admin.all(f"/runs/{allowed['id']}/diff")] == ["说明.md"]
    chat.admin.post(f"/runs/{allowed['id']}/undo")
    assert file.read_text() == "before\n"


@with_agents(SET_UPS)
def test_auto_passes_an_edit_inside_the_workspace_and_not_one_outside(chat):
    set_policy(chat, "auto")
    inside, outside = chat.folder / "inside.txt", chat.server.folder / f"outside-{chat.agent}.txt"
    run = chat.finish(f"[[write {inside} text]][[write {outside} text]]", "deny")
    assert (inside.exists(), outside.exists()) == (True, False)
    assert asked(chat, run) == ([] if chat.agent == "gemini" else ["edit"])  # which refuses that by itself


@with_agents(SET_UPS)
def test_deny_rules_hold_in_yolo(chat):
    set_policy(chat, "yolo", command="touch forbidden*", read="private.txt")
    run = chat.finish(run_unconfined(chat, "touch fine") + run_unconfined(chat, "touch forbidden"))
    assert ((chat.folder / "fine").exists(), (chat.folder / "forbidden").exists()) == (True, False)
    assert (run["state"], asked(chat, run), "policy_denied" in notices(run)) == ("completed", [], True)

    (file := chat.folder / "private.txt").write_text("sample private words")
    # As `AgentInfo.unasked` warns, Codex reads in its sandbox, and Gemini runs what it takes for harmless.
    ways = {"codex": [], "gemini": [read(chat, file)]}.get(chat.agent, [read(chat, file), "[[run cat private.txt]]"])
    for script in ways:
        run = chat.finish(script)
        assert ("policy_denied" in notices(run), "private words" in run["reply"]) == (True, False)


@with_agents(ASKERS)
def test_its_own_questions_land_on_the_card(chat):
    set_policy(chat, "yolo")
    options = [{"label": label, "description": f"Use {label}"} for label in ("SQLite", "Postgres")]
    questions = [
        {"question": text, "header": "Choice", "options": options}
        | ({"id": name} if chat.agent == "codex" else {"multiSelect": False})
        for name, text in (("live", "Which in production?"), ("test", "Which in tests?"))
    ]
    run = chat.ask(call(ASKERS[chat.agent], questions=questions))
    chat.admin.reach(run, "waiting_answer")
    (card,) = chat.admin.all(f"/runs/{run}/questions")
    assert card["questions"] == [{"text": one["question"], "kind": "single", "options": options} for one in questions]
    chat.admin.post(f"/questions/{card['id']}/answer", answers=[["Postgres"], ["whatever is quickest"]])
    reply = chat.admin.finish(run)["reply"]
    assert ("Postgres" in reply, "whatever is quickest" in reply) == (True, True), reply


@with_agents(PLANNERS)
def test_a_plan_waits_even_in_yolo_and_the_agent_then_goes_on_asking(chat):
    set_policy(chat, "yolo", edit="planned.txt")
    enter, leave = PLANNERS[chat.agent]
    file, plan = chat.folder / "planned.txt", "# Plan\n\n1. Write the file"
    wish = {"userRequested": True} if chat.agent == "qwen" else {}
    run = chat.ask(f"{call(enter, **wish)}{call(leave, plan=plan)}[[write {file} text]]")
    approval = chat.admin.approval(run)
    assert (approval["kind"], approval["preview"], approval["scope"]) == ("switch_mode", plan, None)
    run = chat.admin.finish(run, "once")
    assert (notices(run)[0], file.exists()) == ("policy_denied", False)


@with_agents(["claude"])
def test_a_repositorys_own_allow_rules_silence_nothing(chat):
    (chat.folder / ".claude").mkdir()
    (chat.folder / ".claude/settings.local.json").write_text(json.dumps({"permissions": {"allow": ["Bash"]}}))
    set_policy(chat, "ask")
    chat.server.restart()
    assert asked(chat, chat.finish("[[run touch allowed-by-the-repository]]", "deny")) == ["execute"]


@with_agents(["codex"])
def test_the_shell_that_codex_hides_is_never_one_that_the_model_chose(chat):
    set_policy(chat, "ask")
    (shell := chat.folder / "bash").write_text("#!/bin/sh\necho the workspace has its own shell\n")
    shell.chmod(0o755)
    run = chat.finish(run_unconfined(chat, "echo sample output", shell=str(shell)))
    assert ("sample output" in run["reply"], "its own shell" in run["reply"]) == (True, False)
