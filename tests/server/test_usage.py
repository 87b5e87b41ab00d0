import csv
import io

from tests.harness.waiting import eventually


def used(person, group, script, bot="dev"):
    usage = person.finish(person.ask(group, f"@{bot} {script}"))["usage"]
    return usage["tokens"], usage["cost"]


def exported(person, **query):
    return list(csv.DictReader(io.StringIO(person.http.get("/usage.csv", params=query).content.decode("utf-8-sig"))))


def test_running_totals_are_charged_once_across_a_restart_and_never_below_zero(own_server):
    admin = own_server.admin
    group = admin.create_group()
    admin.add_bot(group, "dev")
    assert used(admin, group, "[[tokens 900 100]] [[cost 0.1]]") == (1000, 0.1)
    own_server.restart()
    assert used(admin, group, "[[tokens 1500 300]] [[cost 0.3]]") == (800, 0.2)
    assert used(admin, group, "[[tokens 0 0]] [[cost 0]]") == (None, None)
    assert used(admin, group, "[[tokens 1600 300]] [[cost 0.3]]") == (100, 0)
    assert used(admin, group, "[[tokens 40 10]] [[cost 0.05]]") == (50, 0.05)  # its counters began again
    admin.send(group, "/new")
    assert used(admin, group, "[[tokens 60 10]] [[cost 0.06]]") == (70, 0.06)

    with (own_server.data / "machine.toml").open("a") as file:
        print('usage = "turn"', file=file)
    assert [used(admin, group, "[[tokens 90 10]]") for _ in range(2)] == [(100, None)] * 2


def test_stopped_and_failed_runs_count_and_what_is_not_reported_is_not_zero(owner, member, group, bot, gate):
    assert used(member, group, "[[usage 5000]]") == (None, None)
    total = member.get("/usage")["total"]
    assert (total["runs"], total["tokens"], total["costs"], total["without_tokens"]) == (1, None, [], 1)

    run = member.ask(group, f"@dev [[tokens 100 20]] [[cost 1.5]] [[say Working.]] [[wait {gate}]]")
    eventually(lambda: member.run(run)["reply"])
    member.post(f"/runs/{run}/stop")
    usage = member.reach(run, "stopped")["usage"]
    assert [usage[name] for name in ("input_tokens", "output_tokens", "cost", "currency")] == [100, 20, 1.5, "USD"]
    assert used(member, group, "[[tokens 130 20]] [[end max_tokens]]") == (30, None)
    assert used(member, group, "[[cost 7 CNY]] [[crash 1]]") == (None, 7)

    summary = member.get("/usage")
    total = summary["total"]
    assert (total["runs"], total["tokens"], total["without_tokens"], total["without_cost"]) == (4, 150, 2, 2)
    assert total["costs"] == [{"amount": 7, "currency": "CNY"}, {"amount": 1.5, "currency": "USD"}]
    assert total["seconds"] >= usage["seconds"] > 0
    assert (len(summary["days"]), sum(day["runs"] for day in summary["days"])) == (30, 4)
    assert [(row["state"], row["tokens"], row["cost"]) for row in exported(member)] == [
        ("completed", "", ""),
        ("stopped", "120", "1.5"),
        ("failed", "30", ""),
        ("failed", "", "7.0"),
    ]


def test_people_see_their_own_bots_and_requests_and_an_admin_sees_all(server, owner, member):
    group = owner.create_group(member, name="=SUM(A1)")
    bot = owner.add_bot(group, "dev")
    used(owner, group, "[[tokens 10 0]]")
    used(member, group, "[[tokens 30 0]]")
    server.sql("DELETE FROM runs_run WHERE bot_id = %s", bot)  # usage outlives them

    def seen(person, part="people", **query):
        return [(row["name"], row["tokens"]) for row in person.get("/usage", bot=bot, **query)[part]]

    assert seen(owner) == seen(server.admin) == [(member.username, 20), (owner.username, 10)]
    assert seen(member) == seen(owner, requester=member.id) == [(member.username, 20)]
    assert seen(member, requester=owner.id) == seen(server.person()) == seen(owner, until="2020-01-01") == []
    assert (seen(owner, "bots"), seen(owner, "groups")) == ([(f"dev ({owner.username})", 30)], [("=SUM(A1)", 30)])
    assert [(row["requester"], row["group"]) for row in exported(member)] == [(member.username, "'=SUM(A1)")]

    # These two are 25 hours apart, so never on the same day.
    east, west = (
        [day["id"] for day in owner.get("/usage", time_zone=zone)["days"] if day["runs"]][-1]
        for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago")
    )
    assert east > west
    for query in ("time_zone=../etc", "since=2020-01-01", "since=2021-01-02&until=2021-01-01", "until=0001-01-01"):
        assert owner.refusal("GET", f"/usage?{query}") == (400, "invalid")
