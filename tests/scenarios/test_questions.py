import json

FOUR = [
    {"text": "Which database?", "kind": "single", "options": ["SQLite", "PostgreSQL"]},
    {"text": "Which checks?", "kind": "multiple", "options": ["lint", "types", "tests"]},
    {"text": "Commit it?", "kind": "yes_no"},
    {"text": "Which branch?", "kind": "text"},
]


def test_four_questions_are_answered_in_turn_by_number_command_and_plain_reply(room, server, owner, member, group):
    onlooker = server.person()
    owner.post(f"/groups/{group}/members", user=onlooker.id)
    run = room.ask(member, f"@dev [[questions {json.dumps(FOUR)} ]]")
    number, card = owner.question(run)["number"], owner.run(run)["card"]

    assert "can answer" in room.told(onlooker, f"/answer {number} 1")
    assert "from 1 to 2" in room.told(member, "3", quote=card)
    room.say(member, "2")  # to the room, not to the bot
    assert "Which checks?" in room.told(member, "2", quote=card)
    assert "Which branch?" in room.told(owner, f"/answer {number} 1，3; 是")
    assert "answered" in room.told(member, "@dev fix/登录")

    reply = room.finish(run)["reply"]
    (asked,) = owner.all(f"/runs/{run}/questions")
    assert asked["answers"] == [["PostgreSQL"], ["lint", "tests"], ["yes"], ["fix/登录"]]
    assert "fix/登录" in reply
    assert len(room.runs()) == 1
