from playwright.sync_api import expect

from tests.harness.client import PASSWORD
from tests.harness.server import SETUP_TOKEN

ADDRESS = "http://models.test/v1"


def name_a_local_server(tab):
    tab.field("Provider").select_option("openai-compatible")
    tab.field("API address").fill(ADDRESS)
    tab.field("Model").fill("sample-model")


def test_a_model_server_with_its_own_address_needs_no_key(own_server, new_tab):
    tab = new_tab(own_server)
    tab.page.goto(f"/setup?token={SETUP_TOKEN}")
    tab.page.get_by_role("radio", name="OpenCode").check()
    tab.field("Username").fill("alice")
    tab.field("Password").fill(PASSWORD)
    name_a_local_server(tab)
    tab.page.route("**/api/v1/setup", lambda route: route.abort())  # it would install the agent
    with tab.page.expect_request("**/api/v1/setup") as sent:
        tab.button("Start chatting").click()
    credentials = sent.value.post_data_json["bot"]["credentials"]
    assert credentials == {"provider": "openai-compatible", "key": "", "base_url": ADDRESS, "model": "sample-model"}

    tab.sign_in(own_server.set_up().username, "/bots")
    row = tab.page.get_by_role("region", name="Machines").get_by_role("listitem").filter(has_text="OpenCode")
    tab.button("Set up", row).click()
    name_a_local_server(tab)
    tab.button("Save").click()
    expect(row).to_contain_text("OpenAI-compatible")
    assert ADDRESS in (own_server.data / "machine.toml").read_text()
