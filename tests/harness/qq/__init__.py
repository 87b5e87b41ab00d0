"""A strict fake of QQ's bot API, gateway, webhook and QR set-up, on loopback. It refuses what QQ is documented to.

    with QQ() as qq:                        # `qq.env` points the product at `qq.url`
        bot = qq.bot()                      # with .id and .secret
        team = bot.group()
        ann = team.person("Ann")            # ids differ from chat to chat, so a person is in one
        asked = ann.say("deploy it", at=True)
        ann.click(team.wait_for("make deploy", after=asked), "Allow once").wait_answered()
        assert not bot.refusals and not bot.violations

Limits, faults and logs belong to a bot, so tests can share one fake. Leaving it fails if a path was called that it
does not serve (`server.ROUTES` lists those that it does).

Bots
    bot.limits                      see `Limits`. `.lift_rates()` removes those by the second and the minute
    bot.calls, .calls_of(kind)      each with .kind .body .code .reason .at
    bot.refusals                    calls that broke a rule, apart from injected faults
    bot.violations                  of the gateway's protocol
    bot.group(receive_all=False, proactive=True), .direct(proactive=True)
    bot.emit(name, data)            any event;  bot.redeliver(message.frame)
    bot.use_webhook(url)            checks the address; events then go there, and `bot.post(frame)` gives the answer
    bot.scan(qr_url, direct_chat);  qq.expire(qr_url)

Chats
    chat.person(name, is_bot=False)     a direct chat has one
    person.say(text, at=False, quote=message, files=[chat.attachment(name, data, ...)], **fields)
                                    `at` mentions the bot; `person.tag` in a text mentions that person, and `<@all>` all
    person.click(message, label)    gives the click, with .wait_answered() and .seconds
    chat.messages, .received (the bot's), .wait_for(text, after=message, button=label, where=function)
                                    each with .id .index .text .markdown .files .buttons .mentions .quote .streaming
                                    .passive (the id that it answers, and its msg_seq)
    chat.invite_bot(), .allow_proactive(on), .age(seconds)      the last may close its reply windows

The gateway
    bot.gateway.greetings           "identify" or "resume", for each socket;  .wait_ready(number of greetings)
    bot.gateway.close(code), .send(frame or text), .drop(), .forget_sessions()
    bot.gateway.deaf = True         heartbeats get no answer, and the socket stays open;  .stall_resumes does the like

Faults
    bot.expire_tokens()
    bot.fail(kind, code=None, times=1, status=)     with no code, an HTTP error (502) that is not JSON
    bot.hang(kind);  bot.lose_answer(kind)          the second carries the call out, then cuts the connection
        Each gives a fault with .hits, .wait_hit() and .clear(). `kind` is some of ROUTES' names, with spaces between.

Where the documentation is silent, the fake assumes this:
    - A business error has HTTP 400, and whatever is malformed has code 40034001.
    - A refused send uses up neither a reply nor its msg_seq. A repeated msg_seq is reported before a closed window.
    - Typing uses up a reply, and a whole stream one. A stream's repeated index is a duplicate (40054005).
    - Text is limited to 4000 UTF-16 units. A mention must be of someone in that group.
    - An event that no session was there for is lost.
"""

from tests.harness.qq.limits import Limits
from tests.harness.qq.platform import QQ

__all__ = ["QQ", "Limits"]
