import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def outcome(person, group, text="@dev hello"):
    run = person.finish(person.ask(group, text))
    return run["reason"] or run["state"]


def test_a_limit_of_runs_holds_across_groups_under_concurrent_requests(server, owner, member, group, bot):
    other = owner.create_group(member)
    owner.seat_bot(other, bot)
    owner.patch(f"/bots/{bot}", daily_runs_per_person=3, daily_runs=4, time_zone="Asia/Shanghai")
    owner.seat_bot(other, owner.add_bot(group, "idle", daily_runs=0))
    with ThreadPoolExecutor(8) as pool:  # in both orders, which must not deadlock
        sent = list(pool.map(member.send, [group, other] * 4, ["@dev @idle hello", "@idle @dev hello"] * 4))
    runs = [run for message in sent for run in map(member.finish, message["runs"]) if run["bot"] == bot]

    assert Counter(run["reason"] or run["state"] for run in runs) == {"completed": 3, "over_daily_runs_per_person": 5}
    refused = next(run for run in runs if run["state"] == "refused")
    assert (refused["started_at"], refused["usage"]) == (None, None)
    said = re.search(r"resets at (\S+ 00:00) \(Asia/Shanghai\)", refused["reason_text"])[1]
    resets = datetime.fromisoformat(said).replace(tzinfo=ZoneInfo("Asia/Shanghai")).astimezone(UTC)
    assert timedelta() < resets - datetime.fromisoformat(refused["ended_at"]) <= timedelta(days=1)
    assert [outcome(owner, group), outcome(owner, other)] == ["completed", "over_daily_runs"]

    midnight = resets - timedelta(days=1)
    age = "UPDATE usage_usage SET started_at = %s WHERE bot_id = %s"
    server.sql(age, midnight + timedelta(seconds=1), bot)
    assert outcome(owner, group) == "over_daily_runs"
    server.sql(age, midnight - timedelta(seconds=1), bot)
    assert member.finish(member.post(f"/runs/{refused['id']}/retry")["id"])["state"] == "completed"

    owner.patch(f"/bots/{bot}", daily_runs_per_person=None, daily_runs=None)
    changes = [entry["text"] for entry in server.admin.all("/audit", action="limit_changed", actor=owner.id)]
    assert len(changes) == 5
    assert "Changed “Daily runs per person” of dev from 3 to ∞" in changes


def test_limits_are_checked_again_as_a_run_starts(owner, member, group, bot, gate):
    owner.patch(f"/bots/{bot}", daily_tokens_per_person=1000, daily_tokens=1500)
    first = member.ask(group, f"@dev [[tokens 900 100]] [[wait {gate}]]")
    member.reach(first, "running")
    behind = [
        member.ask(group, "@dev hello"),
        owner.ask(group, "@dev [[tokens 1400 100]]"),
        owner.ask(group, "@dev hi"),
    ]
    assert [owner.run(run)["state"] for run in behind] == ["queued"] * 3
    gate.touch()
    assert [owner.finish(run)["reason"] for run in behind] == [
        "over_daily_tokens_per_person",
        None,
        "over_daily_tokens",
    ]

    gate.unlink()
    owner.patch(f"/bots/{bot}", daily_tokens_per_person=None, daily_tokens=None)
    member.reach(live := member.ask(group, f"@dev [[wait {gate}]]"), "running")
    waiting = member.ask(group, "@dev hello")
    owner.patch(f"/bots/{bot}", daily_runs_per_person=2)
    owner.patch(f"/groups/{group}/bots/{bot}", queue_mode="interrupt")
    assert outcome(member, group) == "over_daily_runs_per_person"
    gate.touch()
    assert member.finish(live)["state"] == "completed"  # a request that is refused interrupts nothing
    assert member.reach(waiting, "refused")["reason"] == "over_daily_runs_per_person"


def test_a_handoff_counts_against_whoever_began_the_chain(owner, member, group, bot):
    owner.add_bot(group, "reviewer", daily_runs_per_person=1)
    first = member.finish(member.ask(group, '@dev [[mcp handoff {"bot": "reviewer", "task": "review"}]]'))
    assert member.finish(first["handoffs"][0]["run"])["state"] == "completed"
    assert outcome(member, group, "@reviewer again") == "over_daily_runs_per_person"
    assert outcome(owner, group, "@reviewer again") == "completed"


def test_only_the_owner_sets_limits_and_they_must_make_sense(owner, member, bot):
    assert member.refusal("PATCH", f"/bots/{bot}", daily_runs=1) == (403, "bot_owner_only")
    for bad in ({"daily_runs": -1}, {"daily_tokens": 10**30}, {"daily_runs_per_person": "x"}, {"time_zone": "Mars"}):
        assert owner.refusal("PATCH", f"/bots/{bot}", **bad) == (400, "invalid")
