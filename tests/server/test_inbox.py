def test_the_inbox_holds_what_needs_me_and_nothing_else(owner, member, group, bot):
    owner.add_bot(group, "qa")
    with owner.socket() as socket:
        failed = member.finish(member.ask(group, "@dev [[error broken]]"))["id"]
        approving = member.ask(group, "@dev [[run touch made]]")
        socket.until("inbox.updated")
    member.approval(approving)
    asking = member.ask(group, "@qa [[question Which colour?]]")
    member.question(asking)
    mention = member.send(group, f"@{owner.username} please look")

    def listed(person):
        inbox = person.get("/inbox")
        return inbox["count"], [(item["kind"], item["run"]) for item in inbox["results"]]

    assert listed(owner) == (3, [("approval", approving), ("question", asking), ("mention", None)])
    assert listed(member) == (2, [("question", asking), ("failed", failed)])

    member.post("/inbox/seen")
    member.post(f"/messages/{mention['id']}/recall")
    owner.finish(approving, "deny")
    assert listed(owner) == (1, [("question", asking)])
    assert listed(member) == (1, [("question", asking), ("failed", failed)])

    owner.delete(f"/groups/{group}/members/{member.id}")
    assert listed(member) == (0, [])
    owner.post(f"/runs/{asking}/stop")
