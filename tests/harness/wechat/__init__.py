"""A strict fake of WeChat's iLink bot API and its CDN, on loopback. It refuses what the platform is reported to refuse.

    with WeChat() as wechat:                # `wechat.env` points the product at `wechat.url`
        ann = wechat.phone("Ann")           # a person, with their one chat
        credentials = ann.bind()            # bot_token, bot_id and user_id, as if she had scanned
        asked = ann.say("deploy it")        # it waits on the platform until someone polls
        request = ann.wait_for("make deploy", after=asked)
        ann.say("1", quote=request)
        assert not ann.refusals and not ann.violations

Limits, faults and logs belong to a phone, so tests can share one fake. Leaving it fails if a path was called that it
does not serve (`server.ROUTES` lists those that it does).

Phones
    ann.user_id, .bot_id, .token    binding again brings a new bot and token, and the old token goes stale
    ann.limits                      see `Limits`; a copy of `wechat.limits`. `.lift_rates()` removes the spacing
    ann.calls, .calls_of(kind)      each with .kind .query .body .code .reason .at
    ann.refusals                    calls that broke a rule, apart from injected faults and sends that a new message
                                    overtook, which no client can avoid
    ann.violations                  polls that overlapped
    ann.typing;  ann.sends_left;  ann.wait_polling();  ann.wait_read() waits for a cursor that is past all she has sent

Whatever sends takes `quote=message`, and gives the message. The newer form of quote is only an id; `embed=True` is the
older one, and `embed="bare"` that without an id. `part="some words"` quotes a part, with `relative=True` for the second
way of counting its end.
    ann.say(text);  ann.send_image(data), .send_file(name, data), .send_video(data), .send_voice(data, transcript="")
                                    `key=` is "hex", "raw", "wrong", or for an image "field" or None (not encrypted).
                                    `url=` is a `full_url` to give; True for the fake's own
    ann.send(item, ..., **fields)   any items, such as `ann.file_item(...)`; `fields` replace the message's own
    ann.push(anything)              an entry of `msgs` as it is

Messages
    ann.messages, .received (the bot's), .wait_for(text, after=message, where=function);  wechat.wait(condition)
    .id .text .files (each with .name .data .kind) .from_bot .context_token .at .wire

Scanning
    ann.scan(qr_url, pin="1234", redirect=True, base_url=)      `redirect` may be a host to name instead of the fake's
    wechat.expire(qr_url);  wechat.codes, by URL;  wechat.calls, those that belong to no phone

Faults
    ann.age(seconds)                her last message is that much older, which may close the window
    ann.expire_token();  ann.redeliver(message)
    ann.fail(kind, code=None, times=1, status=, errmsg=)        with no code, an HTTP error (502) that is not JSON
    ann.hang(kind, times=)          until it is cleared; the calls are then carried out
    ann.lose_answer(kind="send")    carries the call out, then cuts the connection
        Each gives a fault with .hits, .wait_hit() and .clear(), which `with` also calls. `times` may be math.inf.
        `kind` is None for all, or some of these with spaces between: poll send config typing start stop upload_url
        upload download

No server contract is published. Where the vendor's client and users' reports are silent, the fake assumes this:
    - Only the newest context token works. A refused send does not count. A repeated `client_id` is a second message.
    - An old cursor replays, and an empty one replays all of this binding. A cursor of another binding is refused.
    - Text is limited to 4000 UTF-16 units. Whatever is malformed gets `ret` -1.
"""

from tests.harness.wechat.limits import Limits
from tests.harness.wechat.platform import WeChat

__all__ = ["Limits", "WeChat"]
