from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.harness.client import PASSWORD, Socket


def browser(server, username, password=PASSWORD):
    client = server.client()
    client.post("/session", username=username, password=password)
    client.http.headers["X-CSRFToken"] = client.http.cookies["gonggong_csrf"]
    return client


def browser_socket(server, client, origin=None):
    cookie = {"Cookie": f"gonggong_session={client.http.cookies['gonggong_session']}"}
    return Socket(server.url, additional_headers=cookie, origin=origin or server.url)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.until("never")
    return closed.value.rcvd.code


def test_five_wrong_passwords_lock_the_name_out_until_an_admin_resets_it(server, member, owner):
    def attempt(route, username, password):
        return server.client().refusal("POST", route, username=username, password=password)

    for _ in range(4):
        assert attempt("/session", member.username, "wrong") == (401, "wrong_password")
    assert attempt("/tokens", member.username.upper(), "wrong") == (429, "locked_out")
    assert attempt("/session", member.username, PASSWORD) == (429, "locked_out")
    assert browser(server, owner.username).get("/me")["id"] == owner.id

    server.admin.patch(f"/users/{member.id}", password="a new password")

    assert member.refusal("GET", "/me") == (401, "invalid_token")
    assert browser(server, member.username, "a new password").get("/me")["id"] == member.id


def test_signing_in_forgives_earlier_slips(server, member):
    for _ in range(2):
        for _ in range(4):
            assert server.client().refusal("POST", "/session", username=member.username, password="x")[0] == 401
        browser(server, member.username)


def test_a_browser_needs_its_csrf_token_and_our_origin(server, member):
    client = browser(server, member.username)
    assert client.post("/groups", name="Sample")["name"] == "Sample"
    with pytest.raises(InvalidStatus):
        browser_socket(server, client, origin="http://other.example")
    client.http.headers["Origin"] = "http://other.example"
    assert client.refusal("POST", "/groups", name="Sample") == (403, "csrf_failed")
    del client.http.headers["Origin"], client.http.headers["X-CSRFToken"]
    assert client.refusal("POST", "/groups", name="Sample") == (403, "csrf_failed")
    form = server.client().http.post("/session", data={"username": member.username, "password": PASSWORD})
    assert form.status_code == 415


def test_changing_a_password_signs_out_the_other_browsers_only(server, member):
    here, elsewhere = browser(server, member.username), browser(server, member.username)
    with browser_socket(server, here) as own_socket, browser_socket(server, elsewhere) as other_socket:
        wrong = here.refusal("POST", "/me/password", old_password="wrong", password="a new password")
        assert wrong == (403, "wrong_old_password")

        here.post("/me/password", old_password=PASSWORD, password="a new password")

        assert close_code(other_socket) == 4401
        assert elsewhere.refusal("GET", "/me") == (401, "not_signed_in")
        here.post("/groups", name="Sample")
        own_socket.until("group.joined")
        here.delete("/session")
        assert close_code(own_socket) == 4401
    assert browser(server, member.username, "a new password")


def test_disabling_someone_cuts_them_off_and_stills_their_bots(server, owner, member, group, bot):
    session = browser(server, owner.username)
    with owner.socket() as socket:
        server.admin.patch(f"/users/{owner.id}", is_active=False)
        assert close_code(socket) == 4401
    assert owner.refusal("GET", "/me")[0] == session.refusal("GET", "/me")[0] == 401
    assert server.client().refusal("POST", "/tokens", username=owner.username, password=PASSWORD)[0] == 401
    assert member.run(member.ask(group, "@dev hello"))["reason"] == "owner_disabled"

    server.admin.patch(f"/users/{owner.id}", is_active=True)
    assert member.finish(member.ask(group, "@dev hello"))["state"] == "completed"


def test_tokens_are_stored_hashed_and_can_be_revoked(server, member, owner):
    created = member.post("/tokens", name="Sample script")
    script = server.client(created["token"])
    assert script.get("/me")["id"] == member.id
    stored = str(server.sql("SELECT * FROM accounts_token"))
    assert created["id"] in stored
    assert created["token"] not in stored
    listed = member.all("/tokens")[0]
    assert (listed["name"], "token" in listed, bool(listed["last_used_at"])) == ("Sample script", False, True)
    assert owner.refusal("DELETE", f"/tokens/{created['id']}") == (404, "not_found")

    with script.socket() as socket:
        member.delete(f"/tokens/{created['id']}")
        assert close_code(socket) == 4401
    assert script.refusal("GET", "/me") == (401, "invalid_token")
    assert member.get("/me")["id"] == member.id


def test_an_invitation_admits_as_many_as_it_says_even_when_raced(server):
    group = server.admin.create_group(name="Invited")
    code = server.admin.post("/invitations", group=group, max_uses=2)["code"]
    assert server.client().get(f"/join/{code}") == {"inviter": "admin", "group_name": "Invited"}
    taken = server.client().refusal("POST", f"/join/{code}", username="ADMIN", password=PASSWORD)
    assert taken == (409, "username_taken")

    def join(number):
        return server.client().http.post(f"/join/{code}", json={"username": f"受邀人{number}", "password": PASSWORD})

    with ThreadPoolExecutor(5) as threads:
        answers = list(threads.map(join, range(5)))

    assert sorted(answer.status_code for answer in answers) == [201, 201, 404, 404, 404]
    assert {answer.json()["group"] for answer in answers if answer.is_success} == {group}
    assert len(server.admin.all(f"/groups/{group}/members")) == 3


def test_a_revoked_invitation_admits_nobody(server):
    invitation = server.admin.post("/invitations")
    assert invitation["id"] in [listed["id"] for listed in server.admin.all("/invitations")]
    server.admin.delete(f"/invitations/{invitation['id']}")
    assert server.client().refusal("GET", f"/join/{invitation['code']}") == (404, "invitation_unusable")


def test_admin_calls_are_for_admins(server, member):
    machine = member.machine()["id"]
    for method, route in [
        ("POST", "/users"),
        ("PATCH", f"/users/{member.id}"),
        ("GET", "/invitations"),
        ("POST", "/invitations"),
        ("PATCH", "/parameters"),
        ("POST", f"/machines/{machine}/agents/qwen/install"),
        ("POST", f"/machines/{machine}/agents/qwen/setup"),
    ]:
        assert member.refusal(method, route) == (403, "admin_only")
        assert server.client().refusal(method, route) == (401, "not_signed_in")
    assert not member.patch("/me", is_admin=True)["is_admin"]


def test_the_last_admin_stays(server):
    for change in ({"is_admin": False}, {"is_active": False}):
        assert server.admin.refusal("PATCH", f"/users/{server.admin.id}", **change) == (409, "last_admin")
    assert server.admin.get("/me")["is_admin"]


def test_errors_are_in_the_callers_language(member):
    def sentence(**headers):
        return member.http.get("/groups/absent", headers=headers).json()["message"]

    assert "不存在" in sentence(**{"Accept-Language": "zh-CN,zh;q=0.9"})
    assert "does not exist" in sentence()
    member.patch("/me", language="zh")
    assert "不存在" in sentence(**{"Accept-Language": "en"})
    assert "必填" in member.http.post("/groups", json={}).json()["details"]["fields"]["name"]


def test_parameters_have_ranges(server, set_parameters):
    assert server.admin.get("/parameters")["messages_per_minute"] == 120
    assert set_parameters(messages_per_minute=100_000)["messages_per_minute"] == 100_000
    for value in (0, 100_001, "many", None, 1.5, True):
        assert server.admin.refusal("PATCH", "/parameters", messages_per_minute=value) == (400, "invalid")
    assert server.admin.refusal("PATCH", "/parameters", messages_per_hour=5) == (400, "unknown_parameter")
    definitions = server.admin.get("/parameters/definitions")["results"]
    assert [entry["name"] for entry in definitions] == list(server.admin.get("/parameters"))
    assert not any("_" in entry["label"] + entry["meaning"] for entry in definitions)
