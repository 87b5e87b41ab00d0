import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest


def test_history_pages_newest_first_without_gaps_or_repeats(owner, member, group):
    sent = [owner.send(group, f"message {number}") for number in range(7)]
    route = f"/groups/{group}/messages"

    first = member.get(route, limit=3)
    owner.send(group, "written while paging")
    rest = member.get(route, limit=100, cursor=first["next"])

    assert first["results"] + rest["results"] == sent[::-1]
    assert (first["seq"], rest["next"]) == (sent[-1]["seq"], None)
    assert sent[0]["author"] == {"id": owner.id, "name": owner.username, "kind": "user"}
    for query in ({"limit": 0}, {"limit": "x"}, {"cursor": "abc"}, {"cursor": "\0"}):
        assert member.http.get(route, params=query).status_code == 400


def test_a_resent_message_is_stored_and_run_once(owner, member, group, bot):
    route = f"/groups/{group}/messages"
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: owner.post(route, text="@dev hello", client_id="same"), range(6)))

    assert all(answer == answers[0] for answer in answers)
    assert [run["id"] for run in owner.all(f"/groups/{group}/runs")] == answers[0]["runs"]
    assert owner.refusal("POST", route, text="different", client_id="same") == (409, "client_id_reused")
    assert member.post(route, text="mine", client_id="same")["id"] != answers[0]["id"]


@pytest.mark.parametrize("text", ["😀" * 32_000, "  <script>alert(1)</script>\r\n'; DROP TABLE x; -- {0} %s\u2028 "])
def test_text_comes_back_as_it_was_sent(owner, group, text):
    escaped = json.dumps({"text": text, "client_id": "1"})
    owner.http.post(f"/groups/{group}/messages", content=escaped, headers={"Content-Type": "application/json"})
    assert owner.all(f"/groups/{group}/messages")[0]["text"] == text


def test_bad_input_gets_a_stable_code_and_stores_nothing(owner, group):
    def message(text):
        return json.dumps({"text": text, "client_id": "1"}).encode()

    for body, status, code in [
        (message("长" * 32_001), 400, "message_too_long"),
        (message("x" * 2_000_000), 413, "body_too_large"),
        (message(" \n\u3000"), 400, "message_empty"),
        (message("a\0b"), 400, "invalid_text"),
        (message("a\ud800b"), 400, "invalid_text"),
        (b'{"text": "a\xed\xa0\x80", "client_id": "1"}', 400, "invalid_text"),
        (b'{"\\udc00": 1}', 400, "invalid_text"),
        (message(["text"]), 400, "invalid"),
        (message(None), 400, "invalid"),
        (b'{"text": "no client id"}', 400, "invalid"),
        (b"", 400, "invalid"),
        (b'{"text": "cut', 400, "invalid_json"),
        (b'{"text": "\xff"}', 400, "invalid_json"),
        (b'{"text": ' + b"9" * 100_000 + b"}", 400, "invalid_json"),
        (b"[]", 400, "invalid_json"),
        (b'{"a":' * 50 + b"1" + b"}" * 50, 400, "json_too_deep"),
        (b"[" * 500_000, 400, "json_too_deep"),
    ]:
        answer = owner.http.post(
            f"/groups/{group}/messages", content=body, headers={"Content-Type": "application/json"}
        )
        assert (answer.status_code, answer.json()["code"]) == (status, code), body[:60]
    assert owner.all(f"/groups/{group}/messages") == []


@pytest.mark.parameter("messages_per_minute")
def test_too_fast_a_rate_is_refused_across_groups_but_a_resend_is_not(owner, member, group, set_parameters):
    set_parameters(messages_per_minute=3)
    other_group = owner.create_group()
    sent = [owner.send(where, "hello") for where in (group, other_group, group)]

    answer = owner.http.post(f"/groups/{group}/messages", json={"text": "one too many", "client_id": "x"})

    assert (answer.status_code, answer.json()["code"]) == (429, "rate_limited")
    assert 0 < int(answer.headers["Retry-After"]) <= 60
    assert owner.post(f"/groups/{group}/messages", text="hello", client_id=sent[0]["client_id"]) == sent[0]
    assert member.send(group, "others are unaffected")
    set_parameters(messages_per_minute=4)
    assert owner.post(f"/groups/{group}/messages", text="one too many", client_id="x")


def test_no_route_answers_odd_values_with_a_server_error(server, owner, group, bot):
    run = owner.finish(owner.ask(group, "@dev hello"))["id"]
    server.admin.patch(f"/users/{owner.id}", is_admin=True)
    schema = owner.get("/schema")
    ids = {"group_id": group, "bot_id": bot, "run_id": run, "member_id": owner.id, "machine_id": owner.machine()["id"]}
    tried = 0
    try:
        for path, operations in schema["paths"].items():
            route = path.removeprefix("/api/v1").format_map(defaultdict(lambda: "absent", ids))
            for method, operation in operations.items():
                if "requestBody" not in operation:
                    continue
                shape = operation["requestBody"]["content"].popitem()[1]["schema"]["$ref"].split("/")[-1]
                fields = schema["components"]["schemas"][shape]["properties"]
                for value in (None, "", "x" * 5000, -(10**30), 1e999, [[]], {"a": {}}, [{"a": 1}], [10**30]):
                    body = json.dumps(dict.fromkeys(fields, value))
                    answer = owner.http.request(
                        method, route, content=body, headers={"Content-Type": "application/json"}
                    )
                    assert answer.status_code < 500, (method, route, body[:200])
                    tried += 1
    finally:
        server.admin.patch(f"/users/{owner.id}", is_admin=False)
    assert tried > 150
    assert owner.refusal("GET", "/nothing/here") == (404, "not_found")
    assert owner.refusal("PUT", "/me") == (405, "method_not_allowed")


def test_a_chunked_body_is_read_and_odd_headers_are_refused(owner):
    pieces = iter([b'{"name": ', b'"Sent in pieces"}'])
    created = owner.http.post("/groups", content=pieces, headers={"Content-Type": "application/json"})
    assert created.json()["name"] == "Sent in pieces"
    odd = owner.http.get("/me", headers={"Content-Type": "application/json; a*=bad''%ff"})
    assert (odd.status_code, odd.json()["code"]) == (400, "bad_request")
    assert owner.http.get("/groups?" + "a=1&" * 1100).status_code == 400
