"""Projects, conversations and file search. The surfaces are in tests/scenarios/test_every_surface.py."""

import base64
import json
import random
import subprocess

import pytest

from tests.harness.client import PASSWORD, Client
from tests.harness.waiting import eventually

TOKEN = "ghp_" + "Sample0123456789" * 2 + "abcd"
KEY = base64.b64encode(random.Random(1).randbytes(66)).decode()


class Desk:
    """One bot in one group, and a directory that its owner has listed."""

    def __init__(self, owner, group, bot, folder):
        self.owner, self.group, self.bot, self.folder = owner, group, bot, folder
        self.seat = f"/groups/{group}/bots/{bot}"
        folder.mkdir()
        self.project = owner.post(f"{self.seat}/projects", path=str(folder))

    def notice(self, person, text):
        seq = person.send(self.group, text)["seq"]
        return eventually(lambda: person.get(f"/groups/{self.group}/messages", after=seq)["results"])[0]

    def told(self, text, person=None):
        return self.notice(person or self.owner, text)["text"]

    def finish(self, script):
        return self.owner.finish(self.owner.ask(self.group, f"@dev {script}"))

    def path(self):
        return self.owner.seat(self.group, self.bot)["workspace"]["path"]

    def hits(self, query):
        found = self.owner.get(f"{self.seat}/search", q=query)
        return [(hit["path"], hit["line"], hit["text"]) for hit in found["results"]], found["whole"]


@pytest.fixture
def desk(owner, group, bot, tmp_path):
    return Desk(owner, group, bot, tmp_path / "web shop")


def test_a_bot_moves_between_projects_but_never_to_a_typed_path(desk, owner, group, bot, tmp_path):
    home = desk.path()
    assert desk.told("/projects").splitlines()[:2] == [
        "p1 Sample group - dev ✓",
        f"p2 web shop · {desk.folder}",
    ]
    assert "p1" not in desk.told("/projects SHOP").split()
    assert owner.post(f"{desk.seat}/projects", path=f"{desk.folder}/../web shop")["id"] == "p2"
    assert owner.refusal("POST", f"{desk.seat}/projects", path=str(tmp_path / "gone")) == (400, "directory_not_found")

    for typed in (desk.folder, tmp_path, "../web shop", "p9"):
        assert "a path is never accepted" in desk.told(f"/use project {typed}")
    assert "/use project default" in desk.told("/use")
    assert desk.path() == home

    assert "moved dev to the project “web shop”" in desk.told("/use project Web Shop")
    assert desk.finish("[[cwd]]")["reply"] == str(desk.folder)
    assert desk.told("/sessions search cwd").splitlines()[0].endswith(" · [[cwd]]")
    assert "already in" in desk.told("/use project p2")

    owner.delete(f"{desk.seat}/projects/p2")
    assert [each["id"] for each in owner.all(f"{desk.seat}/projects")] == ["p1"]
    assert desk.path() == str(desk.folder)
    desk.told("/use project default")
    assert desk.path() == home
    assert desk.folder.is_dir()


def test_two_chats_in_one_managed_project_take_turns(desk, owner, gate):
    other = owner.create_group(name="Other")
    owner.seat_bot(other, desk.bot)
    first = owner.ask(desk.group, f"@dev [[wait {gate}]]")
    owner.reach(first, "running")
    assert "have not ended" in desk.told("/use project p2")

    owner.put(f"/groups/{other}/bots/{desk.bot}/project", id="p1")
    second = owner.ask(other, "@dev [[cwd]]")
    assert owner.run(second)["waiting_for"] == "directory"
    gate.touch()
    assert owner.finish(second)["reply"] == desk.path()


def test_only_the_owner_and_those_named_ask_and_only_the_asker_reads(desk, server, owner, member, group, bot):
    stranger = server.person()
    stranger.add_bot(stranger.create_group(name="Theirs"))
    (desk.folder / "notes.txt").write_text("the launch is in May\n")
    for command in ("/projects", "/use project p2", "/sessions search x", "/attach session x", "/search all launch"):
        assert desk.told(command, member).startswith(f"Only {owner.username}")
    for route in ("projects", "conversations", "search?q=launch"):
        assert member.refusal("GET", f"{desk.seat}/{route}") == (403, "projects_not_yours")
        assert stranger.refusal("GET", f"{desk.seat}/{route}") == (404, "not_found")
    for route in ("project", "conversation"):
        assert member.refusal("PUT", f"{desk.seat}/{route}", id="p2") == (403, "projects_not_yours")

    with member.socket() as socket:
        notice = desk.notice(owner, "/search all launch")
        heard = socket.until("message.created", id=notice["id"])["data"]
    assert notice["text"] == "web shop · notes.txt:1 · the launch is in May"
    assert owner.get(f"/messages/{notice['id']}") == notice
    limited = Client(
        server.url, owner.post("/tokens", username=owner.username, password=PASSWORD, groups=[group])["token"]
    )
    assert limited.refusal("GET", f"{desk.seat}/projects") == (403, "token_limited")
    assert heard == limited.get(f"/messages/{notice['id']}") == member.get(f"/messages/{notice['id']}")
    assert heard["text"].startswith(f"The answer is for {owner.username} alone")
    assert "May" not in json.dumps([member.all(f"/groups/{group}/messages"), member.all("/groups")], ensure_ascii=False)

    owner.patch(f"/bots/{bot}", project_users=[member.id])
    assert [each["name"] for each in member.all(f"{desk.seat}/projects")] == ["Sample group - dev", "web shop"]
    assert "in May" in desk.told("/search all launch", member)
    assert member.refusal("POST", f"{desk.seat}/projects", path=str(desk.folder.parent)) == (403, "bot_owner_only")
    assert member.refusal("DELETE", f"{desk.seat}/projects/p2") == (403, "bot_owner_only")


def test_work_moves_from_a_terminal_to_the_chat_and_back(desk, server, owner, member, bot, tmp_path):
    session = server.begin_in_terminal(desk.folder, f"fix the release bug with {TOKEN}")
    for title in ("release notes", "tidy up"):
        server.begin_in_terminal(desk.folder, title)
    outside = server.begin_in_terminal(tmp_path, "release of a private thing")

    listed = desk.told("/sessions search RELEASE")
    assert (listed.count("web shop"), TOKEN in listed, "private" in listed) == (2, False, False)
    assert "Several match" in desk.told("/attach session release")
    assert "No conversation" in desk.told(f"/attach session {outside}")
    assert desk.path() != str(desk.folder)

    desk.told("/new")
    short = next(line for line in listed.splitlines() if "bug" in line).split()[0]
    attached = desk.notice(owner, f"/attach session {short}")
    assert "bug" not in attached["text"]
    assert member.get(f"/messages/{attached['id']}")["text"] == attached["text"]
    run = desk.finish("[[recall bug]] [[cwd]]")
    assert run["reply"] == f"recall=yes{desk.folder}"

    command = f"cd '{desk.folder}' && mock --resume {session}"
    assert owner.get(f"/runs/{run['id']}/terminal") == {"command": command}
    assert desk.told("/sessions terminal").endswith(command)
    owner.patch(f"/bots/{bot}", project_users=[member.id])
    assert member.refusal("GET", f"/runs/{run['id']}/terminal") == (403, "bot_owner_only")
    assert desk.told("/sessions terminal", member) == "Only the bot's owner can do that."
    assert session not in json.dumps(member.run(run["id"]))

    other = owner.create_group()
    owner.seat_bot(other, bot)
    assert owner.refusal("PUT", f"/groups/{other}/bots/{bot}/conversation", id=short) == (409, "conversation_in_use")

    with (server.sessions / f"{session}.jsonl").open("a") as log:
        print(json.dumps(["meanwhile"]), file=log)
    owner.put(f"{desk.seat}/conversation", id=session)
    assert desk.finish("[[recall meanwhile]]")["reply"] == "recall=yes"


def test_a_paused_run_keeps_its_project_and_its_conversation(desk, owner, member, bot, gate):
    run = owner.reach(owner.ask(desk.group, f"@dev lychee [[limit {gate}]]"), "paused")
    desk.told("/new")
    for command in ("/use project p2", "/attach session lychee"):
        refusal = desk.notice(owner, command)
        assert "have not ended" in member.get(f"/messages/{refusal['id']}")["text"]

    owner.seat_bot(other := owner.create_group(), bot)
    (found,) = owner.all(f"{desk.seat}/conversations")
    route = f"/groups/{other}/bots/{bot}/conversation"
    assert owner.refusal("PUT", route, id=found["id"]) == (409, "conversation_in_a_run")
    owner.post(f"/messages/{run['trigger']}/recall")
    owner.reach(run["id"], "stopped")
    assert [each["title"] for each in owner.all(f"{desk.seat}/conversations")] == [""]
    owner.put(route, id=found["id"])


def test_an_attached_conversation_is_not_charged_again(desk):
    desk.finish("plum [[tokens 1000 100]] [[cost 2]]")
    desk.told("/new")
    desk.finish("pear [[tokens 5 5]] [[cost 1]]")
    assert "attached" in desk.told("/attach session plum")
    usage = desk.finish("[[tokens 1200 130]] [[cost 2.5]]")["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], float(usage["cost"])) == (200, 30, 0.5)


@pytest.mark.parametrize("repository", [True, False])
def test_file_search_takes_text_as_text_and_is_bounded_and_masked(desk, owner, tmp_path, repository):
    if repository:
        subprocess.run(["git", "init", "-q", desk.folder], check=True)
    (tmp_path / "outside.txt").write_text("deploy from outside\n")
    (desk.folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (desk.folder / ".gonggong").mkdir()
    files = {
        ".gitignore": ".env\n",
        ".env": "deploy ignored\n",
        ".gonggong/attached.txt": "deploy attached\n",
        "binary": "deploy\0\n",
        "generated.js": f"deploy {'x' * 100_000}\n",
        "发布.sh": f"# a.*b --open-files $(id)\nDEPLOY with {TOKEN}\naxxb\n",
        "wide.txt": f"{'a ' * 500}needle{' b' * 500}\n",
        "greeting.txt": "Привет, École\n",
        "key.pem": f"-----BEGIN PRIVATE KEY-----\n{KEY[:64]}\n{KEY[64:]}\n-----END PRIVATE KEY-----\n",
        "many.txt": "again\n" * 1000,
    }
    for name, text in files.items():
        (desk.folder / name).write_text(text)

    ((path, line, text),), whole = desk.hits("deploy")
    assert (path, line, text.startswith("DEPLOY with "), TOKEN[8:] in text, whole) == ("发布.sh", 2, True, False, True)
    for part in (TOKEN[:12], KEY[:8], KEY[-8:]):
        assert desk.hits(part) == ([], True)
    assert desk.hits("привет, éCOLE") == ([("greeting.txt", 1, "Привет, École")], True)
    for query in ("a.*b", "--open-files", "$(id)"):
        assert desk.hits(query) == ([("发布.sh", 1, "# a.*b --open-files $(id)")], True)
    ((_, _, text),), _ = desk.hits("needle")
    assert ("needle" in text, len(text)) == (True, 162)
    hits, whole = desk.hits("again")
    assert (len(hits), whole) == (50, False)
    assert "stopped at a limit" in desk.told("/search all again")
    assert "one line of 2 to 200" in desk.told("/search all two\nlines")


def test_a_command_that_a_crash_cut_short_is_answered(desk, server, owner, group):
    command = owner.send(group, "/status")
    (seat,) = server.sql("SELECT id FROM bots_seat WHERE group_id = %s", group)[0]
    row = "INSERT INTO projects_errand (id, created_at, message_id, seat_id) VALUES (%s, '2020-01-01 00:00:00', %s, %s)"
    server.sql(row, command["id"], command["id"], seat)
    eventually(lambda: "cut short" in owner.get(f"/groups/{group}/messages")["results"][0]["text"])


def test_an_empty_workspace_is_not_the_one_borrowed_from_another_chat(desk, owner, group, bot):
    owner.seat_bot(other := owner.create_group(name="Other"), bot)
    desk.told("/use project Other - dev")
    assert desk.path() == (borrowed := owner.seat(other, bot)["workspace"]["path"])
    assert owner.set_workspace(group, bot, kind="empty")["path"] != borrowed
