"""Ten times the input may cost ten times the work, and no more."""

import pytest


def message(unit):
    def send(chat, size):
        text = f"{unit * (size // len(unit))}\n\n@{chat.owner.username}"
        assert chat.owner.send(chat.group, text)["mentions"] == [chat.owner.id]

    return send


def attachment(chat, size):
    stored = chat.owner.upload(chat.group, "sample.bin", content := bytes(size))
    assert chat.owner.http.get(f"/attachments/{stored['id']}").content == content


def streamed_words(chat, count):
    assert chat.run(f"[[slow {count} 0]]")["reply"].split() == [f"word{number}" for number in range(count)]


def command_output(chat, lines):
    run = chat.run(f"[[run seq {lines}]]")["id"]
    assert chat.owner.all(f"/runs/{run}/steps")[0]["output"].split()[-1] == str(lines)


def steps(chat, count):
    assert len(chat.owner.all(f"/runs/{chat.run('[[read notes]]' * count)['id']}/steps")) == count


def changed_files(chat, count):
    run = chat.run(f"[[run mkdir {count} && cd {count} && seq {count} | split -l 1 -a 3]]")["id"]
    assert len(chat.owner.all(f"/runs/{run}/diff")) == count
    chat.owner.post(f"/runs/{run}/undo")


USUAL = {
    "prose": (message("部署 is done, see `make test`. "), 3000),
    "a list": (message("- item\n  - inner\n"), 3000),
    "backticks": (message("a `` b ` "), 3000),
    "an attachment": (attachment, 2_000_000),
    "streamed words": (streamed_words, 500),
    "a command's output": (command_output, 1000),
    "steps": (steps, 10),
    "changed files": (changed_files, 50),
}


@pytest.mark.parametrize(("job", "size"), USUAL.values(), ids=USUAL)
def test_the_work_grows_no_faster_than_the_job(chat, capped, job, size):
    with capped() as usual:
        job(chat, size)
    with capped(seconds=20 * usual.seconds + 3):  # twice over, and room for the server's own chores
        job(chat, 10 * size)
