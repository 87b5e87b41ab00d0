"""Whatever befalls a QQ chat, one more message brings every answer once, or shows that its outcome is unknown."""

import random

import pytest

from tests.harness.qq_bridge import QQBridge
from tests.harness.waiting import eventually

RUNS = 5


@pytest.mark.parametrize(("kind", "seed"), [("group", 1), ("direct", 2)])
def test_every_answer_arrives_once(server, platforms, owner, group, bot, tmp_path, kind, seed):
    chance, bridge = random.Random(seed), QQBridge(server, platforms["qq"])
    chat = bridge.linked_chat(owner, group, kind, proactive=chance.random() < 0.5)
    ann, app = bridge.person(owner, chat), bridge.bot
    app.limits.markdown = chance.random() < 0.75

    def restart():
        server.admin.post(f"{bridge.route}/stop")
        server.admin.post(f"{bridge.route}/start")

    mishaps = [
        restart,
        app.expire_tokens,
        lambda: chat.age(3600),
        lambda: chat.age(3600),
        lambda: setattr(chat, "proactive", not chat.proactive),
        lambda: owner.send(group, "some talk"),
        lambda: app.lose_answer("send stream"),
        lambda: app.fail("send stream", chance.choice([None, 40034004, 40034005])),
    ]
    for number in range(RUNS):
        gate, padding = tmp_path / str(number), chance.choice([0, 0, 4000])
        request = f"[[say So. ]] [[wait {gate}]] [[big {padding}]] [[say answer]] [[say -{number}.]]"
        app.faults.clear()  # or each would double the pause before the next try
        run = owner.ask(group, f"@dev {request}")
        for mishap in chance.sample(mishaps, 2):
            mishap()
        if chance.random() < 0.4:
            ann.say("/say still here", at=True)
        eventually(lambda run=run: owner.run(run)["reply"])
        chance.choice(mishaps)()
        gate.touch()
        owner.finish(run)

    def deliveries(*states):
        return owner.all(f"/groups/{group}/deliveries", state=states)

    def at_rest():
        behind = "SELECT 1 FROM bridges_link l JOIN groups_group g ON l.group_id = g.id AND l.seq < g.seq AND g.id = %s"
        followed, counts = not server.sql(behind, group), bridge.connection()
        heard = counts["received"] == sum(bool(each.sender) for each in chat.messages)
        return heard and followed and counts["waiting"] == counts["held"]

    eventually(at_rest)
    app.faults.clear()
    ann.say("/say anything more?", at=True)
    eventually(lambda: at_rest() and not any(each["kind"] == "run" for each in deliveries("held")))

    whole = [each for each in chat.received if not (each.streaming or "in the file that follows" in each.text)]
    seen = "".join(each.text + "".join(file.data.decode() for file in each.files) for each in whole)
    in_doubt = {each["message"] for each in deliveries("unknown")}
    for number, run in enumerate(reversed(owner.all(f"/groups/{group}/runs"))):
        assert seen.count(f"answer-{number}.") in ((0, 1) if run["card"] in in_doubt else (1,)), (number, chat)
    bridge.unbind()
