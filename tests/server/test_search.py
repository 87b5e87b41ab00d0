import random


def test_messages_files_and_runs_are_found_newest_first(owner, member, group, bot):
    run = owner.finish(owner.ask(group, "@dev [[say 已部]] [[say 署到测试环境]]"))
    file = owner.upload(group, "部署说明.md", b"")["id"]
    message = owner.send(group, "x" * 300 + "明天部署", attachments=[file])["id"]

    hits = member.all("/search", q="部署")

    found = [(hit["kind"], hit["id"], hit["message"]) for hit in hits]
    assert found == [("file", file, message), ("message", message, message), ("run", run["id"], run["card"])]
    assert all(hit["group"] == group and "部署" in hit["snippet"] for hit in hits)
    assert member.all("/search", q="署", kind="run") == hits[2:]
    first = member.get("/search", q="部署", limit=2)
    assert first["results"] + member.get("/search", q="部署", cursor=first["next"])["results"] == hits


def test_a_query_finds_exactly_the_messages_that_hold_its_words(owner, group):
    chance = random.Random(7)
    pieces = [*"猫部署库aAb1%_*\"'():-^\\ ", "OR", "NEAR", "😀", "é"]

    def text(length):
        return "".join(chance.choices(pieces, k=length))

    sent = [owner.send(group, f"{text(14)}.") for _ in range(60)]
    found_something = 0
    for query in [text(chance.randint(1, 3)) for _ in range(120)]:
        words = query.lower().split()
        expected = [m["id"] for m in reversed(sent) if words and all(word in m["text"].lower() for word in words)]
        assert [hit["id"] for hit in owner.all("/search", q=query)] == expected, query
        found_something += bool(expected)
    assert found_something > 40
