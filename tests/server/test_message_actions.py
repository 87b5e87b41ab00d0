import json
from datetime import UTC, datetime, timedelta


def test_reactions_toggle_and_need_something_to_react_to(owner, member, group, bot, gate):
    route = f"/messages/{owner.send(group, 'hello')['id']}/reactions"
    for person, emoji in [(owner, "❤️"), (member, "❤"), (member, "👍"), (member, "👍")]:
        person.put(f"{route}/{emoji}")

    reactions = owner.delete(f"{route}/❤️")["reactions"]

    people = [{"id": member.id, "name": member.username}]
    assert reactions == [{"emoji": "👍", "people": people}, {"emoji": "❤️", "people": people}]
    assert owner.refusal("PUT", f"{route}/💩") == (400, "unknown_reaction")
    run = owner.run(owner.ask(group, f"@dev [[wait {gate}]] [[say done]]"))
    assert owner.refusal("PUT", f"/messages/{run['card']}/reactions/👍") == (409, "nothing_to_react_to")
    gate.touch()
    owner.finish(run["id"])
    assert owner.put(f"/messages/{run['card']}/reactions/👍")["reactions"]


def test_recall_takes_the_words_out_of_history_quotes_search_and_replay(owner, member, group):
    message = owner.send(group, "sample secret")
    quoting = member.send(group, "what?", quote=message["id"])
    assert (quoting["quote"], quoting["quoted"]["text"]) == (message["id"], "sample secret")
    assert member.refusal("POST", f"/messages/{message['id']}/recall") == (403, "own_messages_only")

    with member.socket() as socket:
        assert owner.post(f"/messages/{message['id']}/recall")["recalled"]
        assert socket.until("message.updated", id=quoting["id"])["data"]["quoted"]["recalled"]
        socket.send(type="resume", after={group: 0})
        socket.until("message.created", id=quoting["id"])

    resent = owner.post(f"/groups/{group}/messages", text="sample secret", client_id=message["client_id"])
    everything = [socket.seen, resent, member.all(f"/groups/{group}/messages"), member.all("/groups")]
    assert "sample secret" not in json.dumps(everything)
    assert member.all("/search", q="secret") == []


def test_recall_is_for_24_hours_and_deleting_for_oneself_for_ever(server, owner, member, group):
    def written(hours_ago):
        message = owner.send(group, f"written {hours_ago} hours ago")["id"]
        then = datetime.now(UTC) - timedelta(hours=hours_ago)
        server.sql("UPDATE groups_message SET created_at = %s WHERE id = %s", then, message)
        return f"/messages/{message}"

    assert owner.post(f"{written(23.9)}/recall")["recalled"]
    old = written(24.1)
    assert owner.refusal("POST", f"{old}/recall") == (409, "recall_too_late")
    assert member.refusal("DELETE", old) == (403, "own_messages_only")

    owner.delete(old)

    assert owner.get(f"/groups/{group}")["last_message"]["recalled"], "the one before it"
    for person, sees_it in [(owner, False), (member, True)]:
        for seen in (person.all(f"/groups/{group}/messages"), person.all("/search", q="24.1"), person.all("/groups")):
            assert ("24.1 hours" in json.dumps(seen)) == sees_it


def test_nothing_reaches_across_groups(server, owner, member, group):
    private = owner.create_group()
    message, upload = owner.send(private, "private words")["id"], owner.upload(private, "file", b"")["id"]
    for method, part in [("GET", ""), ("DELETE", ""), ("POST", "/recall"), ("PUT", "/reactions/👍")]:
        assert member.refusal(method, f"/messages/{message}{part}") == (404, "not_found")
    route = f"/groups/{group}/messages"
    assert owner.refusal("POST", route, text="x", client_id="1", quote=message) == (400, "quote_unusable")
    assert owner.refusal("POST", route, client_id="1", attachments=[upload]) == (400, "attachment_unusable")
    assert member.all("/search", q="private") == member.all("/search", q="private", group=private) == []


def test_history_opens_around_a_message_and_pages_both_ways(owner, group):
    sent = [owner.send(group, f"n{number}") for number in range(12)]
    route = f"/groups/{group}/messages"

    middle = owner.get(route, around=sent[5]["id"], limit=4)
    newer = owner.get(route, after=middle["newer"], limit=4)
    newest = owner.get(route, after=newer["newer"], limit=4)

    assert middle["results"] == sent[6:2:-1]
    assert newest["results"] + newer["results"] + middle["results"] == sent[:2:-1]
    assert (newest["newer"], owner.get(route, cursor=middle["next"])["results"]) == (None, sent[2::-1])
