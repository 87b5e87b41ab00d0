import os
import pty
import subprocess
import sys

import pytest

CLI = "import sys; sys.modules['django'] = None; from gonggong.cli import main; main()"


@pytest.fixture
def command(data):
    return lambda *words: [sys.executable, "-c", CLI, "agents", *words, "--data", data]


@pytest.fixture
def run(command):
    return lambda *words, stdin="": subprocess.run(command(*words), input=stdin, capture_output=True, text=True)


def test_a_key_from_stdin_sets_an_agent_up_without_django(run):
    done = run("setup", "claude", "--provider", "deepseek", stdin="sk-sample\n")
    assert done.returncode == 0, done.stderr
    assert "gonggong agents install claude" in done.stdout
    rows = [line.split() for line in run("list").stdout.splitlines()]
    assert ["claude", "missing", "0.101.0", "deepseek", "(deepseek-v4-pro)", "Claude", "Code"] in rows


def test_a_terminal_is_asked_for_what_is_missing(command, program, info, data):
    program("micromamba")
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    answers = {"Provider": "openai-compatible", "address": "llm.example", "Model": "m", "key": "sk-sample", "now?": "n"}
    screen = b""
    with subprocess.Popen(command("setup", "qwen"), **terminal) as process, os.fdopen(ours, "r+b", 0) as user:
        os.close(theirs)
        for question, answer in answers.items():
            while question.encode() not in screen:
                screen += user.read(1000)
            user.write(f"{answer}\n".encode())
        while b"agents install" not in screen:
            screen += user.read(1000)
        assert process.wait() == 0
    assert b"sk-sample" not in screen
    assert 'key = "sk-sample"' in (data / "machine.toml").read_text()
    assert (info("qwen").provider, info("qwen").model) == ("openai-compatible", "m")


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        (["setup", "claude"], "--provider is one of deepseek"),
        (["setup", "claude", "--provider", "deepseek"], "Paste the API key"),
        (["install", "claude"], "needs Node.js 22"),
        (["install", "cluade"], "is not one of"),
    ],
)
def test_a_refusal_says_what_to_do(run, words, sentence):
    done = run(*words)
    assert done.returncode != 0
    assert sentence in done.stderr


def test_a_broken_file_is_named_below_the_list(run, data):
    (data / "machine.toml").write_text('[agents.mine]\ncommand = "mine"')
    done = run("list")
    assert (done.returncode, "shell" in done.stdout) == (1, True)
    assert "machine.toml, line 2: command must be a list" in done.stderr
