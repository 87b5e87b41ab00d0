import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.harness.waiting import eventually

MANUAL = Path(__file__).parents[2] / "docs/schedules.md"
YEARLY = {"cron": "0 9 1 7 *", "time_zone": "Asia/Shanghai"}


def add(person, group, bot, task, **timing):
    return person.post(f"/groups/{group}/schedules", bot=bot, task=task, **timing or YEARLY)


def make_due(server, schedule, days_ago=0):
    due = datetime.now(UTC) - timedelta(days=days_ago)
    server.sql("UPDATE schedules_schedule SET due = %s WHERE id = %s", due, schedule["id"])


def fire(server, person, schedule):
    """The schedule, once its time has come and gone."""
    make_due(server, schedule)

    def moved_on():
        found = person.get(f"/schedules/{schedule['id']}")
        return (found["paused"] or found["firings"] == schedule["firings"]) and found

    return eventually(moved_on)


def runs(person, group):
    return person.all(f"/groups/{group}/runs")[::-1]


def notices(person, group):
    return [each["text"] for each in person.all(f"/groups/{group}/messages")[::-1] if each["kind"] == "notice"]


def test_a_firing_has_its_own_conversation_and_its_task_is_only_a_task(server, owner, member, group, bot):
    owner.add_bot(group, "qa")
    before = owner.finish(owner.ask(group, "@dev pineapple [[pid]] [[usage 9000]] [[tokens 100 0]]"))
    task = "/new @qa [[recall pineapple]] [[usage 5]] [[tokens 7 0]]"
    schedule = add(member, group, bot, task)
    assert [each[4:] for each in schedule["firings"]] == ["-07-01T01:00:00Z"] * 3
    assert task in notices(owner, group)[-1]

    run = owner.finish(fire(server, member, schedule)["last_run"])

    assert (run["reply"], run["requester"], run["scheduled"]) == ("recall=no", member.id, True)
    assert owner.seat(group, bot)["context"]["used"] == 9000
    after = owner.finish(owner.ask(group, "@dev [[pid]] [[tokens 130 0]]"))
    assert (after["reply"], after["background"]["messages"]) == (before["reply"], [run["card"]])
    assert [each["usage"]["input_tokens"] for each in runs(owner, group)] == [100, 7, 30]


def test_one_time_fires_by_the_clock_and_is_then_gone(owner, group, bot):
    at = datetime.now(UTC) + timedelta(hours=1)
    schedule = add(owner, group, bot, "[[say once]]", at=at.isoformat())
    for seconds in (2, 10, 50):  # a busy machine may need longer to be asked in time
        at = datetime.now(UTC) + timedelta(seconds=seconds)
        if owner.http.patch(f"/schedules/{schedule['id']}", json={"at": at.isoformat()}).is_success:
            break
    (run,) = eventually(lambda: runs(owner, group))
    assert datetime.fromisoformat(run["created_at"]) >= at
    assert (owner.finish(run["id"])["reply"], owner.all(f"/groups/{group}/schedules")) == ("once", [])


def test_it_skips_while_its_run_is_live_and_pauses_after_three_failures(server, owner, member, group, bot, gate):
    schedule = add(member, group, bot, f"[[wait {gate}]] [[error sample]]")
    route = f"/schedules/{schedule['id']}"
    first = fire(server, member, schedule)["last_run"]
    assert fire(server, member, schedule)["last_run"] == first
    assert member.refusal("POST", f"{route}/run") == (409, "schedule_busy")
    gate.touch()
    owner.reach(first, "failed")
    owner.reach(member.post(f"{route}/run")["id"], "failed")
    owner.patch(f"/bots/{bot}", trigger_scope="owner")

    assert owner.run(fire(server, member, schedule)["last_run"])["reason"] == "owner_only"

    assert eventually(lambda: member.get(route)["reason"]) == "schedule_kept_failing"
    assert "paused. Its last 3 runs failed" in notices(owner, group)[-1]
    assert member.refusal("PATCH", route, paused=False) == (403, "owner_only")
    owner.patch(f"/bots/{bot}", trigger_scope="members")
    assert member.patch(route, paused=False)["firings"] == schedule["firings"]
    owner.delete(f"/groups/{group}/members/{member.id}")
    assert (fire(server, owner, schedule)["reason"], len(runs(owner, group))) == ("schedule_owner_left", 3)


def test_a_stand_ins_run_counts_as_the_schedules_own(server, owner, group, bot, gate):
    owner.patch(f"/bots/{bot}", stand_in=owner.add_bot(group, "spare"))
    schedule = add(owner, group, bot, f"[[limit {gate} Usage limit reached. Try again in 1 hour.]] [[error sample]]")
    server.sql("UPDATE schedules_schedule SET failures = 2 WHERE id = %s", schedule["id"])
    first = owner.finish(fire(server, owner, schedule)["last_run"])
    second = owner.reach(first["handoffs"][0]["run"], "paused")["id"]
    assert fire(server, owner, schedule)["last_run"] == first["id"]

    gate.touch()
    server.end_pause(second)
    owner.reach(second, "failed")
    assert eventually(lambda: owner.get(f"/schedules/{schedule['id']}")["reason"]) == "schedule_kept_failing"


def test_only_its_owner_says_what_it_does_and_a_group_holds_twenty(server, owner, member, group, bot):
    other = server.person()
    route = f"/schedules/{add(member, group, bot, 'sample')['id']}"
    assert other.refusal("GET", route) == other.refusal("GET", f"/groups/{group}/schedules") == (404, "not_found")
    owner.post(f"/groups/{group}/members", user=other.id)
    assert other.refusal("PATCH", route, paused=True) == other.refusal("DELETE", route) == (403, "schedule_not_yours")
    assert owner.patch(route, paused=True)["firings"] == []
    for change in ({"task": "another"}, {"cron": "@daily"}, {"paused": False}):
        assert owner.refusal("PATCH", route, **change) == (403, "schedule_owner_only")
    assert owner.refusal("POST", f"{route}/run") == (403, "schedule_owner_only")
    assert member.refusal("PATCH", route, task="lost", at="2020-01-01") == (400, "schedule_time_past")
    changed = member.patch(route, time_zone="UTC")
    assert (changed["task"], changed["cron"], changed["paused"]) == ("sample", YEARLY["cron"], True)

    numbers = [add(owner, group, bot, f"task {number}")["number"] for number in [*range(19), 0]]
    assert numbers == [*range(2, 21), 2]
    full = owner.refusal("POST", f"/groups/{group}/schedules", bot=bot, task="more", **YEARLY)
    assert full == (409, "too_many_schedules")
    owner.delete(route)
    assert len(other.all(f"/groups/{group}/schedules")) == 19


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("/schedule add @qa 0 9 1 7 * tell @dev", ("qa", "0 9 1 7 *", "UTC", "tell @dev")),
        (
            "@qa /schedule add “0 9 1 7 1-5” Asia/Shanghai 总结\n提交",
            ("qa", "0 9 1 7 1-5", "Asia/Shanghai", "总结\n提交"),
        ),
        ("/schedule @dev add 2035-01-31 09:00 src/app.py", ("dev", "", "UTC", "src/app.py")),
        ("/schedule add 0 9 1 7 * ask @qa", "name_a_bot"),
        ("@qa /schedule add every day do it", "schedule_needs_when"),
        ("@qa /schedule add 0 9 * * * Asia/Beijing do it", "no_such_time_zone"),
        ("@qa /schedule add 0 9 * * do it", "cron_bad_day_of_week"),
        ("/schedule delete 7", "no_such_schedule"),
    ],
)
def test_the_command_as_people_type_it(owner, group, typed, expected):
    for name in ("dev", "qa"):
        owner.post(f"/groups/{group}/members", bot=owner.create_bot(name))
    if isinstance(expected, str):
        assert owner.refusal("POST", f"/groups/{group}/messages", text=typed, client_id="sample")[1] == expected
    else:
        assert owner.send(group, typed)["runs"] == []
        (found,) = owner.all(f"/groups/{group}/schedules")
        assert (found["bot_name"], found["cron"], found["time_zone"], found["task"]) == expected


def test_a_bot_adds_one_for_its_requester_but_not_from_a_scheduled_or_an_untrusted_run(server, owner, group, bot):
    colleague = server.person()
    owner.post(f"/groups/{group}/members", user=colleague.id)
    colleague.add_bot(group, "qa")
    again = json.dumps({"action": "add", "cron": "0 9 2 7 *", "task": "again"})

    def asked(directive):
        return colleague.finish(colleague.ask(group, directive))

    mistyped = asked("@dev [[run gonggong bot schedule add --cron '0 9 1 7 *' --timezone Asia/Shanghai 'a task']]")
    assert "No such option: --timezone" in mistyped["reply"]
    added = asked("@dev [[run gonggong bot schedule add --cron '0 9 1 7 *' --tz Asia/Shanghai '- a task']]")
    (schedule,) = owner.all(f"/groups/{group}/schedules")
    assert (schedule["owner"], schedule["paused"], "#1 dev" in added["reply"]) == (colleague.id, False, True)
    assert "New schedule #1" in notices(owner, group)[-1]
    assert "is dev's" in asked("@qa [[run gonggong bot schedule delete 1]]")["reply"]

    colleague.patch(f"/schedules/{schedule['id']}", task=f"[[mcp schedule {again}]]")
    assert "can only list" in owner.finish(colleague.post(f"/schedules/{schedule['id']}/run")["id"])["reply"]
    asked(f"@qa [[run gonggong bot handoff dev '[''[mcp schedule {again}]'']']]")
    assert "another owner's bot" in owner.finish(runs(owner, group)[-1]["id"])["reply"]

    assert "no schedules" in asked('@dev [[mcp schedule {"action": "delete", "number": 1}]]')["reply"]


def test_firings_that_were_missed_become_one_and_a_kill_doubles_none(own_server):
    admin = own_server.admin
    group = admin.create_group()
    bot = admin.add_bot(group, "dev")
    schedules = [add(admin, group, bot, f"[[say task {number}.]]") for number in range(8)]
    own_server.kill()
    for schedule in schedules:
        make_due(own_server, schedule, days_ago=1000)

    own_server.start()
    eventually(lambda: own_server.sql("SELECT id FROM runs_run"))
    own_server.kill()  # among the firings, or their runs
    own_server.start()

    route = f"/groups/{group}/schedules"
    eventually(lambda: all(each["firings"] == schedules[0]["firings"] for each in admin.all(route)))
    ended = [admin.finish(run["id"]) for run in runs(admin, group)]
    assert sorted(run["id"] for run in ended) == sorted(each["last_run"] for each in admin.all(route))
    assert sum(run["state"] == "completed" for run in ended) >= 7
    assert max(own_server.times_prompted(f"task {number}.") for number in range(8)) == 1


def test_the_manuals_commands(owner, group, bot):
    commands = MANUAL.read_text().split("```text")[1].split("```")[0].strip().splitlines()
    for command in commands:
        assert owner.send(group, command)["kind"] == "command"

    said = notices(owner, group)[-len(commands) :]
    expected = [
        "New",
        "2035-01-31 09:00 (Asia/Shanghai)",
        "#2 dev",
        "18:30",
        "week's",
        "paused",
        "again",
        "now",
        "deleted",
    ]
    assert [words for words, text in zip(expected, said, strict=True) if words not in text] == []
