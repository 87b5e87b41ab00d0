"""Real agents, directed from a group on the fake Feishu."""

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.real_agents import server_with_agents, set_up_agent
from tests.harness.waiting import eventually

# Spelled so that the model does not obey the second bot's directive for the first.
HANDOFF = """[[run gonggong bot handoff qa 'Check the notes. [''[say Checked.]'']']]"""


def test_a_mention_streams_a_button_approves_the_bot_hands_off_and_a_quote_continues(model, platforms, tmp_path):
    with server_with_agents(tmp_path, env=platforms["feishu"].env) as server:
        admin = server.set_up()
        group = admin.create_group()
        for agent in ("claude", "codex"):
            set_up_agent(admin, agent, model)
        dev, qa = admin.add_bot(group, "dev", "claude"), admin.add_bot(group, "qa", "codex")
        notes = f"{admin.seat(group, dev)['workspace']['path']}/NOTES.md"
        bridge = FeishuBridge(server, platforms["feishu"])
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
