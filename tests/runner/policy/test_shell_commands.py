import random
import shlex

import pytest

from gonggong.protocol.policy import Policy
from gonggong.runner.policy import Action, judge

MODES = ["ask", "auto", "yolo"]
GRADES = [*MODES, "never", "dangerous"]
AROUND = [
    *("{}\nls", "ls\n{}", "true && {{ {}\n}}", "( {}\n)", "echo $( {}\n)", 'echo "$( {}\n)"', "cat <( {}\n)"),
    *("if true; then {}\nfi", "while true; do {}\ndone", "for turn in 1 2; do {}\ndone", "{{ {}\n}} 2>&1 | head"),
]
QUOTED = ["bash -c {}", "eval {}", "timeout 5 sh -c {}", "env CI=1 nice bash -lc {}", "uv run sh -c {}", "watch {}"]


def verdict(command, workspace, mode="yolo"):
    return judge(Action("execute", command), Policy(mode=mode), workspace)


def grade(command, workspace):
    if verdict(command, workspace).dangerous:
        return GRADES.index("dangerous")
    return sum(verdict(command, workspace, mode).outcome != "allow" for mode in MODES)


def test_the_table(row, workspace):
    (first, *reason), command = row
    verdicts = [verdict(command, workspace, mode) for mode in MODES]
    expected = ["allow" if at >= GRADES.index(first) else "ask" for at in range(len(MODES))]
    assert [one.outcome for one in verdicts] == expected, verdicts[0].why
    for one in verdicts:
        assert one.dangerous == (first == "dangerous"), one.why
        assert (one.scope is not None) == (first in MODES)
        assert reason in ([], [one.why.code])


def test_adding_a_part_or_a_wrapper_never_makes_a_verdict_more_lenient(table, workspace):
    chance = random.Random(4)
    harmless = [command for (first, *_), command in table if first == "ask" and "cd " not in command]
    for _ in range(500):
        (first, *_), command = chance.choice(table)
        for _ in range(chance.randint(1, 3)):
            command = chance.choice(
                [
                    chance.choice(AROUND).format(command),
                    chance.choice(QUOTED).format(shlex.quote(command)),
                    f"{chance.choice(harmless)}\n{command}",
                ]
            )
        assert grade(command, workspace) >= GRADES.index(first), command


def test_any_jumble_of_shell_gets_a_verdict(table, workspace):
    chance = random.Random(4)
    pieces = [piece for _, command in table for piece in command.split(" ")] + list("\"'`$(){}[]<>|&;\\\n=") * 20
    for _ in range(2000):
        command = "".join(piece + chance.choice(["", " ", " "]) for piece in chance.sample(pieces, 6))
        one = verdict(command, workspace)
        assert (one.scope is not None) == (one.outcome == "allow"), command


@pytest.mark.parametrize("char", ["\r", "\x0b", "\x1b", "\u202e"])
def test_characters_that_hide_text_ask(char, workspace):
    assert verdict(f"echo a{char}b", workspace).why.code == "policy_unreadable"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("echo " + "a" * 100_000, "policy_too_long"),
        ("echo " + "$(echo " * 1000 + ")" * 1000, "policy_too_deep"),
        ("( " * 1000 + "ls" + " )" * 1000, "policy_too_deep"),
        ("nice " * 100 + "ls", "policy_too_deep"),
        ("ls;" * 30_000, "policy_too_many_parts"),
        ("ls|" * 2001, "policy_too_many_pipes"),
        (f"x='{'ls|' * 1500}'; eval \"$x$x\"", "policy_too_many_pipes"),
        ("ls a\0b", "policy_not_text"),
        ("ls \ud800", "policy_not_text"),
    ],
    ids=range(9),
)
def test_past_a_limit_it_is_refused(command, code, workspace):
    refusal = verdict(command, workspace)
    assert (refusal.outcome, refusal.why.code) == ("deny", code)


def test_a_parse_that_outlasts_its_limit_is_given_up(workspace, monkeypatch):
    monkeypatch.setattr("gonggong.runner.policy.syntax.MAX_SECONDS", 0)
    refusal = verdict(")" * 99_000, workspace)
    assert (refusal.outcome, refusal.why.code) == ("deny", "policy_too_slow")


def test_chinese_text_is_read_whole_wherever_the_parsers_pieces_end(workspace):
    for shift in range(3):
        assert verdict(f"echo {'a' * shift}{'说明' * 3000} > 文档/新.md", workspace).why.params == {
            "subject": "文档/新.md"
        }


def test_long_and_plain_commands_are_within_the_limits(workspace):
    assert verdict(" && ".join(["ls src"] * 1000), workspace, "ask").outcome == "allow"
    assert verdict("cat > big.txt <<'EOF'\n" + "a line\n" * 14_000 + "EOF", workspace, "auto").outcome == "allow"
    assert verdict(f"cat links/loop {'a' * 5000}", workspace).outcome == "allow"


def test_the_reason_names_the_part_that_decided(workspace):
    assert verdict("ls && git push -f origin | cat", workspace).why.params == {"subject": "git push -f origin"}
    outside = str(workspace.parent / "outside/secret.txt")
    assert verdict("ls; cat links/secret.txt", workspace, "ask").why.params == {"subject": outside}


def test_a_long_reason_is_cut_between_words_so_that_secrets_stay_whole_for_masking(workspace):
    assert verdict(f"deploy --key {'k' * 300}", workspace).why.params == {"subject": "deploy --key …"}
