from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.looks import check
from tests.harness.waiting import eventually


def test_a_silent_run_says_so_and_takes_a_queued_request(team, gate):
    team.member.send(team.group, "the sample log is long")
    team.owner.send(team.group, f"@dev [[wait {gate}]]")
    team.member.send(team.group, "@dev [[say for the member]]")
    owner, member = team.open(team.owner), team.open(team.member)
    expect(owner.button("Interrupt and append")).to_be_visible()
    expect(member.cards.last).to_contain_text("Queued")
    expect(member.page.get_by_role("button", name="append")).to_have_count(0)

    member.page.clock.set_fixed_time(datetime.now(UTC) + timedelta(minutes=5))
    expect(member.cards.first).to_contain_text("Silent for")
    member.button("1 message of background").click()
    expect(member.dialog).to_contain_text("the sample log is long")
    check(member)

    owner.say("@dev [[say with the addition]]")
    owner.button("Append").click()
    expect(owner.cards.first.locator(".markdown")).to_contain_text("with the addition")
    expect(owner.button("Appended to dev's run · read")).to_be_visible()
    expect(owner.cards.last).to_have_text("Appended to the run that was under way.")


def test_cards_show_their_chain_and_one_button_stops_it(team, gate):
    team.owner.add_bot(team.group, "qa")
    script = f"[[run gonggong bot handoff qa '[''[sleep 600]'']']][[wait {gate}]][[say Over to @]][[say qa]]"
    team.owner.send(team.group, f"@dev {script}")
    tab = team.open(team.member)
    expect(tab.cards.first).to_contain_text("Hands off to qa when done")
    gate.touch()
    expect(tab.button("Handed to qa", tab.cards.first)).to_be_visible()
    expect(tab.cards.nth(1)).to_have_attribute("data-state", "running")
    expect(tab.button("Let qa handle it")).to_have_count(0)
    check(tab)
    tab.button("Handoff 1 · from dev").click()
    tab.button("Stop the chain", tab.cards.first).click()
    expect(tab.cards.nth(1)).to_have_attribute("data-state", "stopped")
    expect(tab.button("Stop the chain")).to_have_count(0)


def test_a_refusal_offers_its_fix_and_no_retry_once_recalled(server, team):
    shut_out = server.person()
    team.owner.patch(f"/bots/{team.bot}", trigger_scope="owner", trigger_list=[shut_out.id])
    team.member.send(team.group, "@dev hello")
    regretted = team.member.send(team.group, "@dev never mind")
    owner = team.open(team.owner)
    expect(owner.button("Retry")).to_have_count(2)
    team.member.post(f"/messages/{regretted['id']}/recall")
    expect(owner.button("Retry")).to_have_count(1)

    allow = owner.button(f"Add {team.member.username} to the list")
    allow.first.click()
    expect(allow).to_have_count(0)
    assert team.owner.get(f"/bots/{team.bot}")["trigger_list"] == [team.member.id]
    owner.button("Retry").click()
    expect(owner.cards.last.locator(".markdown")).to_have_text("ok")


def test_a_full_queue_and_withdrawn_hosting_offer_their_fixes(server, team, gate, set_parameters):
    set_parameters(queue_size=1)
    team.member.reach(team.member.ask(team.group, f"@dev [[wait {gate}]]"), "running")
    queued, _ = team.member.ask(team.group, "@dev second"), team.member.ask(team.group, "@dev third")
    server.admin.patch(f"/users/{team.member.id}", is_admin=True)
    admin = team.open(team.member)
    expect(admin.button("Go to the first in line", admin.cards.last)).to_be_visible()
    gate.touch()
    team.member.finish(queued)

    server.admin.patch(f"/users/{team.owner.id}", can_host=False)
    admin.say("@dev fourth")
    admin.button("Grant hosting").click()
    admin.button("Grant hosting", admin.dialog).click()
    expect(admin.button("Grant hosting")).to_have_count(0)
    admin.button("Retry", admin.cards.last).click()
    expect(admin.cards.last.locator(".markdown")).to_have_text("ok")


def test_the_ring_leads_to_compaction_a_new_conversation_and_the_queue_mode(team):
    tab = team.open(team.owner)
    chip = tab.page.get_by_role("region", name="Bots in this chat").get_by_role("button", name="dev")
    expect(chip).not_to_contain_text("%")
    tab.say("@dev [[commands compact]][[usage 185000]]")
    expect(chip).to_contain_text("93%")
    hover_text = "Context 185k / 200k\nAlmost full; the Agent will compact automatically."
    expect(chip.get_by_text("93%")).to_have_attribute("title", hover_text)
    chip.click()
    tab.page.get_by_role("radio", name="Collect").check()
    eventually(lambda: team.owner.seat(team.group, team.bot)["queue_mode"] == "collect")
    check(tab)
    tab.button("Compact context").click()
    expect(chip).to_contain_text("20%")
    expect(tab.cards.last).to_contain_text("The conversation has been compacted.")
    expect(tab.cards.last).not_to_contain_text("without a reply")
    chip.click()
    tab.button("New conversation").click()
    expect(tab.timeline).to_contain_text("/new @dev")
    expect(chip).not_to_contain_text("%")


def test_settings_of_a_bot_and_of_a_group(team):
    def rules():
        group = team.owner.get(f"/groups/{team.group}")
        return group["language"], group["max_handoff_depth"]

    tab = team.open(team.owner)
    tab.button("Group settings").click()
    tab.field("Language for agents").select_option("zh")
    with tab.page.expect_response(f"**/groups/{team.group}"):
        tab.button("Save").click()
    tab.button("Group parameters").click()
    tab.field("Handoff depth").fill("0")
    tab.field("Handoff depth").press("Enter")
    expect(tab.button("Reset Handoff depth")).to_be_visible()
    assert rules() == ("zh", 0)
    tab.button("Reset Handoff depth").click()
    expect(tab.field("Handoff depth")).to_be_empty()
    assert rules() == ("zh", None)
    tab.button("Close").last.click()
    tab.button("Close").click()

    tab.page.get_by_role("button", name="dev Idle").click()
    tab.button("Bot settings").click()
    tab.page.get_by_role("tab", name="Tools").click()
    tab.page.get_by_role("radio", name="Off").check()
    tab.page.get_by_role("checkbox", name="Require an @ decision").uncheck()
    tab.button("Save").click()
    expect(tab.button("Save")).to_have_count(0)
    bot = team.owner.get(f"/bots/{team.bot}")
    assert (bot["skills"], bot["require_mention"]) == ("off", False)
