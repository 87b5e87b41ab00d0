"""One group, open on the web and linked to Feishu, WeChat and QQ."""

from pathlib import Path

from tests.harness.waiting import eventually
from tests.scenarios.surfaces import SURFACES


def test_a_request_from_qq_is_approved_on_wechat_handed_off_in_feishu_and_added_to_on_the_web(
    server, platforms, owner, member, group, bot, gate
):
    owner.add_bot(group, "reviewer")
    names = ("web", "feishu", "wechat", "qq")
    web, feishu, wechat, qq = surfaces = [SURFACES[name](server, platforms, owner, group) for name in names]
    task = rf"look it over \u005b\u005bwait {gate}\u005d\u005d"  # brackets that only the reviewer obeys

    def runs(count):
        return eventually(lambda: len(found := owner.all(f"/groups/{group}/runs")) == count and found)

    handoff = f'[[mcp handoff {{"bot": "reviewer", "task": "{task}"}}]]'
    qq.say(member, f"@dev please ship it [[run touch shipped]] {handoff} [[big 11]]")
    first = runs(1)[0]["id"]
    wechat.allow(owner, first)
    assert owner.finish(first)["state"] == "completed"
    assert Path(owner.seat(group, bot)["workspace"]["path"], "shipped").exists()

    feishu.chat.wait_for("Handed to reviewer")
    second = owner.reach(runs(2)[0]["id"], "running")
    eventually(lambda: server.times_prompted(f"[[wait {gate}]]"))
    web.append(member, second["id"], "and the docs [[slow 2 0]]")
    assert (owner.finish(second["id"])["reply"].strip(), second["requester"]) == ("word0 word1", member.id)

    owner.send(group, "thanks, all")
    wechat.say(owner, "/say good night")  # which also brings whatever WeChat's budget has held
    said = [
        "please ship it",
        "x" * 11,
        "@reviewer look it over",
        "and the docs",
        "word0 word1",
        "thanks, all",
        "good night",
    ]
    for surface in surfaces:
        eventually(lambda surface=surface: all(words in "".join(surface.shown()) for words in said))
    eventually(lambda: not owner.all(f"/groups/{group}/deliveries", state=["pending", "held", "failed", "unknown"]))

    for name, surface in zip(names, surfaces, strict=True):
        shown = surface.shown()
        assert {words: sum(text.count(words) for text in shown) for words in said} == dict.fromkeys(said, 1), name
        if surface is not qq:
            assert member.username in next(text for text in shown if "please ship it" in text)
        surface.close()
