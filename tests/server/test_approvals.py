"""Who decides, what a decision leaves standing, and when a request lapses."""

from pathlib import Path

import pytest

TOUCH = "@dev [[run touch made]] [[say done]]"


def decide(person, approval, decision, **more):
    return person.post(f"/approvals/{approval['id']}/decision", decision=decision, **more)


def asks(person, group, text=TOUCH, decider=None):
    """Whether the run had to ask. What it asks is denied."""
    run = person.ask(group, text)
    (decider or person).finish(run, "deny")
    return bool(person.all(f"/runs/{run}/approvals"))


def test_a_request_shows_what_and_why_and_is_decided_once(server, owner, member, group, bot):
    file = Path(owner.seat(group, bot)["workspace"]["path"], "note.txt")
    run = member.ask(group, "@dev [[write note.txt sample words]]")
    approval = member.approval(run)
    route = f"/approvals/{approval['id']}/decision"
    assert (approval["number"], "+sample words" in approval["preview"]) == (1, True)
    assert approval["reason_text"] not in (None, approval["reason"])
    assert approval["expires_at"] > approval["created_at"]
    assert member.refusal("POST", route, decision="once") == (403, "not_an_approver")
    assert server.admin.refusal("POST", route, decision="once") == (404, "not_found")
    assert owner.refusal("POST", route, decision="perhaps") == (400, "invalid")

    assert decide(owner, approval, "deny")["state"] == decide(owner, approval, "deny")["state"] == "denied"

    assert owner.refusal("POST", route, decision="once") == (409, "approval_settled")
    owner.finish(run)
    assert not file.exists()


@pytest.mark.parametrize("setting", ["approvers", "requesters_decide"])
def test_the_owner_lets_others_decide_and_their_grants_end_with_that_right(owner, member, group, bot, setting):
    given, taken = ([member.id], []) if setting == "approvers" else (True, False)
    assert member.refusal("PATCH", f"/bots/{bot}", **{setting: given})[0] in (403, 404)
    owner.patch(f"/bots/{bot}", **{setting: given})
    run = member.ask(group, TOUCH)
    route = f"/approvals/{member.approval(run)['id']}/decision"
    assert member.refusal("POST", route, decision="always", everyone=True) == (403, "bot_owner_only")
    assert member.finish(run, "always")["reply"] == "done"

    owners = owner.approval(owner.ask(group, TOUCH))
    assert (member.id in [each["id"] for each in owners["deciders"]]) == (setting == "approvers")

    assert len(owner.all(f"/bots/{bot}/grants")) == 1
    owner.patch(f"/bots/{bot}", **{setting: taken})
    assert owner.all(f"/bots/{bot}/grants") == []


def test_always_covers_exactly_its_scope_and_requester_until_it_is_revoked(owner, member, group, bot):
    run = member.ask(group, TOUCH)
    scope = owner.approval(run)["scope_text"]
    assert "touch made" in scope
    assert member.username in scope
    owner.finish(run, "always")
    member.send(group, "/new")

    assert not asks(member, group, decider=owner)
    assert asks(member, group, "@dev [[run touch other]]", owner)
    assert asks(owner, group)

    (grant,) = owner.all(f"/bots/{bot}/grants")
    assert member.refusal("DELETE", f"/bots/{bot}/grants/{grant['id']}")[0] in (403, 404)
    owner.delete(f"/bots/{bot}/grants/{grant['id']}")
    run = member.ask(group, TOUCH)
    decide(owner, owner.approval(run), "always", everyone=True)
    owner.finish(run)
    assert not asks(owner, group)


def test_a_conversations_grant_covers_that_requesters_ordinary_actions_until_new(owner, member, group, bot):
    run = member.ask(group, "@dev [[run touch one]] [[run touch two]]")
    decide(owner, owner.approval(run), "session")
    assert owner.finish(run)["state"] == "completed"

    assert not asks(member, group, decider=owner)
    assert asks(member, group, "@dev [[run git clean -fdx]]", owner)
    assert asks(owner, group)
    member.send(group, "/new")
    assert asks(member, group, decider=owner)


def test_a_restart_ends_a_conversations_grant_and_keeps_always(own_server):
    owner = own_server.admin
    group = owner.create_group()
    bot = owner.add_bot(group)
    owner.finish(owner.ask(group, TOUCH), "always")
    owner.finish(owner.ask(group, "@dev [[run touch other]]"), "session")
    own_server.restart()
    assert [grant["kind"] for grant in owner.all(f"/bots/{bot}/grants")] == ["always"]
    assert not asks(owner, group)


@pytest.mark.parametrize("mode", ["auto", "yolo"])
def test_a_looser_mode_is_for_the_owner_and_the_list(owner, member, group, bot, mode):
    write = "@dev [[write note.txt sample]]"
    assert member.refusal("PATCH", f"/groups/{group}/bots/{bot}", approval_mode=mode)[0] == 403
    owner.patch(f"/bots/{bot}", approval_mode=mode)
    assert not asks(owner, group, write)

    run = member.ask(group, write)
    owner.approval(run)
    assert [notice["code"] for notice in owner.finish(run, "deny")["notices"]] == ["asks_for_unlisted"]

    owner.patch(f"/bots/{bot}", trigger_list=[member.id])
    assert not asks(member, group, write, owner)


def test_a_deny_rule_comes_before_every_mode_and_grant(owner, group, bot):
    owner.finish(owner.ask(group, TOUCH), "always")
    owner.patch(f"/bots/{bot}", approval_mode="yolo", deny_rules=[{"kind": "command", "pattern": "touch *"}])
    run = owner.finish(owner.ask(group, TOUCH))
    assert (run["reply"], owner.all(f"/runs/{run['id']}/approvals")) == ("denied", [])


def test_a_run_begun_by_another_owners_bot_asks_until_that_bot_is_trusted(server, owner, group, bot):
    colleague = server.person()
    owner.post(f"/groups/{group}/members", user=colleague.id)
    other = colleague.add_bot(group, "lead")
    owner.patch(f"/bots/{bot}", approval_mode="yolo")
    owner.finish(owner.ask(group, TOUCH))

    def handed_off():
        task = r"\u005b\u005brun touch made\u005d\u005d"  # a directive for dev, which lead must not obey
        colleague.finish(owner.ask(group, f'@lead [[mcp handoff {{"bot": "dev", "task": "{task}"}}]]'))
        return owner.finish(owner.all(f"/groups/{group}/runs")[0]["id"], "deny")

    run = handed_off()
    assert (run["reply"], run["notices"][0]["code"]) == ("denied", "asks_for_other_bots")
    assert owner.all(f"/runs/{run['id']}/approvals")[0]["scope"] is None
    owner.patch(f"/bots/{bot}", trusted_bots=[other])
    assert handed_off()["reply"].startswith("result")


def test_stop_and_append_withdraw_a_request(owner, group, bot):
    for end in (lambda run: owner.post(f"/runs/{run}/stop"), lambda run: owner.send(group, "leave it", append_to=run)):
        run = owner.ask(group, TOUCH)
        approval = owner.approval(run)
        end(run)
        owner.finish(run)
        assert [each["state"] for each in owner.all(f"/runs/{run}/approvals")] == ["withdrawn"]
        route = f"/approvals/{approval['id']}/decision"
        assert owner.refusal("POST", route, decision="once") == (409, "approval_settled")


def test_a_request_expires_as_a_denial_and_a_question_lets_the_bot_go_on(owner, member, group, bot, set_parameters):
    owner.add_bot(group, "qa")
    set_parameters(approval_seconds=1, question_seconds=1)
    denied, unanswered = member.ask(group, TOUCH), member.ask(group, "@qa [[question Which colour? | red | blue]]")

    assert member.finish(denied)["reply"] == "denied"
    assert "assumptions" in member.finish(unanswered)["reply"]
    assert member.all(f"/runs/{denied}/approvals")[0]["state"] == "expired"
    assert member.all(f"/runs/{unanswered}/questions")[0]["state"] == "expired"
    assert [(item["kind"], item["run"]) for item in member.all("/inbox")] == [("expired", denied)]


def test_in_a_direct_chat_digits_and_answers_count_bare(owner):
    bot = owner.create_bot()
    chat = owner.post("/direct-chats", bot=bot)["id"]
    owner.set_workspace(chat, bot, kind="empty")
    run = owner.ask(chat, "[[run touch made]] [[question Which branch?]]")
    owner.approval(run)
    assert owner.send(chat, "1")["runs"] == []
    owner.question(run)
    assert owner.send(chat, "release-2")["runs"] == []
    assert "release-2" in owner.finish(run)["reply"]
