"""Real agents, in a group that is linked to a chat on the fake Feishu."""

import httpx
import pytest

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.real_agents import server_with_agents, set_up_agent
from tests.harness.waiting import eventually

# Spelled so that the model does not obey the second bot's directive for the first.
HANDOFF = """[[run gonggong bot handoff qa 'Check the notes. [''[say Checked.]'']']]"""


@pytest.fixture(scope="module")
def bridge(model, platforms, tmp_path_factory):
    with server_with_agents(tmp_path_factory.mktemp("feishu"), env=platforms["feishu"].env) as server:
        server.set_up()
        for agent in ("claude", "codex"):
            set_up_agent(server.admin, agent, model)
        yield FeishuBridge(server, platforms["feishu"])


def test_a_mention_streams_a_button_approves_the_bot_hands_off_and_a_quote_continues(bridge):
    admin = bridge.server.admin
    group = admin.create_group()
    dev, qa = admin.add_bot(group, "dev", "claude"), admin.add_bot(group, "qa", "codex")
    notes = f"{admin.seat(group, dev)['workspace']['path']}/NOTES.md"
    team, ann = bridge.linked_chat(admin, group), bridge.twin(admin)

    with admin.socket() as web:
        ann.say(team, f"@dev [[slow 12 0.25]] [[write {notes} Sample notes]] {HANDOFF} [[say Written.]]")
        card = team.wait_for("word1", button="Stop", timeout=120)
        assert "word0" in web.until("run.text")["data"]["text"]
    ann.click(team.wait_for("Sample notes", button="Allow once"), "Allow once")

    checked = team.wait_for("Checked.", where=lambda each: "[[" not in each.text and not each.buttons, timeout=120)
    assert ("Written." in card.text, "qa" in checked.text) == (True, True)
    ann.say(team, "[[recall Check the notes.]]", quote=checked)
    team.wait_for("recall=yes", timeout=120)

    eventually(lambda: not admin.all(f"/groups/{group}/runs", active="true"))
    runs = admin.all(f"/groups/{group}/runs")[::-1]
    assert [(run["bot"], run["state"]) for run in runs] == [(bot, "completed") for bot in (dev, qa, qa)]
    assert [each["path"] for each in admin.all(f"/runs/{runs[0]['id']}/diff")] == ["NOTES.md"]


def test_a_webhook_wakes_a_bot_that_outlasts_a_limit_and_answers_in_the_chat(bridge, gate):
    server, admin = bridge.server, bridge.server.admin
    group = admin.create_group()
    admin.add_bot(group, "ci", "codex")
    team = bridge.linked_chat(admin, group)
    address = server.url + admin.post(f"/groups/{group}/incoming-webhooks", name="Sample job")["url"]

    (run,) = httpx.post(address, json={"text": f"@ci [[limit {gate}]][[recall nothing]]"}, trust_env=False).json()[
        "runs"
    ]

    team.wait_for("Paused until", timeout=120)
    gate.touch()
    server.end_pause(run)  # two hours later
    team.wait_for("recall=", timeout=120)
    assert [each["id"] for each in admin.all(f"/groups/{group}/runs")] == [admin.reach(run, "completed")["id"]]
