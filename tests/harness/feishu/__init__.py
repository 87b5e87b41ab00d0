"""A strict fake Feishu or Lark on loopback. It speaks the real wire format and refuses what the platform refuses.

    with Feishu() as feishu:                # or Feishu("lark"); `feishu.env` points the product at `feishu.url`
        app, ann = feishu.app(), feishu.person("Ann")           # app.id, app.secret
        team = feishu.group(ann, app, name="Team")              # or feishu.direct(ann, app)
        app.wait_online()                                       # an event raised with no client connected is lost
        asked = ann.say(team, app, "deploy it")                 # "@_user_1 deploy it", a native mention
        card = team.wait_for("make deploy", button="Allow", after=asked)
        assert ann.click(card, "Allow").toast == "Allowed"
        assert not app.refusals and not app.violations

Limits, faults and logs belong to an app, so tests can share one fake. Leaving it fails if a path was called that it
does not serve (`server.ROUTES` lists those that it does).

Apps
    feishu.app(name, scopes=SCOPES, without=[GROUP_MESSAGES], subscriptions=EVENT_TYPES)
    app.scopes, .subscriptions      sets, which may change at any time; app.bot_enabled
    app.limits                      see `Limits`; a copy of `feishu.limits`. `.lift_rates()` removes all pacing
    app.calls, .calls_of(kind)      each with .kind .chat .path .query .body .code .reason .at
    app.refusals                    calls that broke a rule, injected faults apart
    app.violations                  bad frames, and bad answers to clicks
    app.events, .sockets, .connections_made, .pings;  app.wait_online(connections_made=2) waits for a reconnection
    app.use_webhook(url)            True if the challenge is answered, and events then go there. They carry
                                    app.verification_token, and are encrypted unless app.encrypt_key is set to ""
    ann.scan(qr_url, without=[])    the new app, with only the scopes and events in the URL's `addons`. If Ann is on a
                                    Lark fake, a poll of the Feishu fake says so and gives no credentials
    ann.decline(qr_url);  end_qr(qr_url, "expired_token" or "slow_down")

People. Whatever sends takes `quote=message` or `thread=message`, and gives the message.
    ann.say(chat, "text", app, bob, ALL)                        parts are joined by spaces
    ann.post(chat, "a paragraph", [app, "text", Picture(png), {"tag": "a", ...}], title=, files=[File(name, data)],
             locale="zh_cn")
    ann.send_image(chat, data), .send_file(chat, name, data), .send_audio(chat, data), .send_video(chat, name, data),
       .send_sticker(chat), .send(chat, "merge_forward", {...})
    ann.recall(message), .react(message, "OK"), .unreact(message, "OK")      give the first app's event
    ann.click(message, label), .submit(message, {name: text, option or options}, label=None)
                                    wait for the answer, and give the event. `state=message.states[0]` clicks on a
                                    card as it was, like a client that is behind
    ann.open_id(app), .union_id, .available

Chats
    chat.id, .messages (as shown now), .log (recalled ones too), .sent_by(app)
    chat.wait_for(text, button=, after=message, where=function)     the first such message from an app
    feishu.wait(condition)          tried after each change on the fake, with no polling
    chat.add(member, by=), .remove(member, by=);  set .muted, .dissolved, .allows_threads, .screens_addresses

Messages are live: they always tell what shows now.
    .id .type .sender .quote .thread (its root) .thread_id .recalled .reactions .files (.name, .data) .content
    .text           a card's title and texts, a line each, without its buttons. Markdown's marks stay; outside code,
                    entities are decoded, card tags vanish and a native mention reads "@Name"
    .mentions       the people, apps or ALL that it pings;  .markup, the other tags that came alive, such as "font"
    .buttons        the labels that can be clicked;  .fields, a form's elements by name;  .card.json
    .streaming, .history (the text of every state), .states (each with .text, .buttons, .streaming...)
    .event          the event of the one app that was shown it;  .events, by app, is empty if none was

Events
    .payload .pushes .acks .problem .answer .toast;  .wait_acked(times=1);  .webhook_request() gives (headers, body)
    One that is not acknowledged in 3 s is pushed again four times, whenever a client is connected. A click is not.

Faults
    event.redeliver(new_event_id=False)
    app.go_silent()                 the open sockets stay open and dead; a new one works
    app.drop_sockets();  app.handshake_status = 403;  app.limits.frame_bytes = 100 splits payloads
    with app.gap(): ...             drops the sockets, lets none connect, and loses the events
    with app.missing_events(): ...  only loses the events
    app.fail(kind, code, times=1, chat=None, status=, reset=)       with no code, a 502 that is not JSON
    app.hang(kind, times=, chat=)   until it is cleared; the calls are then carried out
    app.lose_answer(kind="send")    carries the call out, then cuts the connection
    app.reject_cards(times=, chat=) 230099 with 11310, for a call that carries a whole card
        Each gives a fault with .hits, .wait_hit() and .clear(), which `with` also calls. `times` may be math.inf.
        `kind` is None for all, or some of these with spaces between: token endpoint bot scopes send (replies too) edit
        patch recall react unreact reactions fetch history download upload chats chat members user card.create
        card.stream card.settings card.replace
    message.expire_stream()         the next streamed update gets 200850, and later ones 300309
    message.age(seconds);  app.expire_tokens(), .age_tokens(seconds), .reset_secret()

Where the platform's documents are silent or vague, the fake assumes this:
    - A message's size is that of the whole request body, escapes included. Every tagged node of a card counts as an
      element, and Markdown tables count as tables. Only schema 2.0 and the components in `card_schema` are known.
    - A card is refused if it mentions an unknown id, or shows an image (`![](...)` too) that the app did not upload.
    - Tags are inert in code, entities are not decoded there, and a backslash does not disarm a tag.
    - `@_all` reaches an app that sees only mentions, and has no entry in `mentions`.
    - An app hears of its own recalls and reactions. A connection's URL works once. Split payloads come out of order.
    - A repeated `uuid` gives the first message. Rates are sliding windows, and the app's are counted per endpoint.
    - Every CardKit update gets 200810 while a click on that card is unanswered. PATCH also replaces a CardKit card.
"""

from tests.harness.feishu.api.registration import end as end_qr
from tests.harness.feishu.apps import GROUP_MESSAGES, SCOPES
from tests.harness.feishu.events import EVENT_TYPES
from tests.harness.feishu.ids import ALL
from tests.harness.feishu.limits import Limits
from tests.harness.feishu.messages import File
from tests.harness.feishu.people import Picture
from tests.harness.feishu.platform import Feishu

__all__ = ["ALL", "EVENT_TYPES", "GROUP_MESSAGES", "SCOPES", "Feishu", "File", "Limits", "Picture", "end_qr"]
