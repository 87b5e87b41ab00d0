"""Real damage, done behind the server's back after the verdict, which the checker must then name."""

import subprocess
from contextlib import contextmanager

from tests.chaos.checker import ANSWERS, MESSAGES, REQUESTS, RESOURCES
from tests.harness.waiting import eventually


@contextmanager
def planted(stage, load):
    """Gives, for each plant, the property that it breaks and the words that must be among its violations."""
    person, chat, sql = stage.people[0], stage.chats[0], stage.web.sql

    def answered():
        said = load.ask(person, chat.group, stage.bots[0])
        card = stage.owner.finish(stage.owner.get(f"/messages/{said.id}")["runs"][0])["card"]
        states = f"/groups/{chat.group}/deliveries"
        eventually(lambda: any(said.reply in text for text in chat.shown()) and not chat.unfinished())
        eventually(lambda: not stage.owner.all(states, state="pending"))
        return said, card

    lost = load.talk(person, chat.group)
    (dropped, _), (resent, card), (doubled, _) = answered(), answered(), answered()

    for table in ("bridges_delivery", "bridges_remotemessage", "groups_searchentry"):
        sql(f"DELETE FROM {table} WHERE message_id = %s", lost.id)
    sql("DELETE FROM groups_message WHERE id = %s", lost.id)

    sql("UPDATE groups_message SET client_id = 'forgotten' WHERE id = %s", doubled.id)
    person.send(doubled)  # a retry, which the server no longer knows for one

    chat.chat.log.remove(next(each for each in chat.received() if dropped.reply in each.text))

    forget = "UPDATE bridges_delivery SET parts = %s, due = 1 WHERE message_id = %s AND chat_id = %s"
    sql(forget, '{"0": {"round": 9}}', card, chat.id)  # so that the server sends it again, under a new key

    with subprocess.Popen(["sleep", "600"]) as stray:
        try:
            yield {
                "a message deleted": (MESSAGES, f"{lost.mark}, from {person.name}, is lost"),
                "a view that differs": (MESSAGES, f"have a surplus {lost.id}"),
                "a message stored twice": (MESSAGES, f"{doubled.mark}, from {person.name}, is duplicated"),
                "an agent prompted twice": (REQUESTS, f"{doubled.mark} was put to an agent 2 times"),
                "an answer dropped by the platform": (ANSWERS, f"{dropped.reply} is lost"),
                "an answer sent twice": (ANSWERS, f"{resent.reply} is duplicated"),
                "a process left running": (RESOURCES, f"process {stray.pid} is left over"),
            }
        finally:
            stray.kill()
