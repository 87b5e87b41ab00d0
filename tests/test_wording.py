import ast
import string
import tomllib
from collections import Counter
from pathlib import Path

import gonggong
from gonggong.system.wording import catalogue, word

SOURCE = Path(gonggong.__file__).parent
RAISERS = ("Refusal", "Problem", "problem", "Reason", "notice", "say")


def placeholders(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_sentence_is_in_both_languages_with_the_same_placeholders():
    for code, entry in catalogue().items():
        assert entry.keys() == {"en", "zh"}, code
        assert placeholders(entry["en"]) == placeholders(entry["zh"]), code


def test_no_code_is_worded_twice():
    files = (SOURCE / "system/wording").glob("*.toml")
    counts = Counter(code for file in files for code in tomllib.loads(file.read_text("utf-8")))
    assert [code for code, count in counts.items() if count > 1] == []


def test_every_code_that_the_source_raises_is_worded():
    codes = set()
    for file in SOURCE.rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(RAISERS):
                values = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "code")]
                codes |= {v.value for v in values if isinstance(v, ast.Constant) and isinstance(v.value, str)}
    assert len(codes) > 50
    assert codes - catalogue().keys() == set()


def test_parameters_stay_text_and_an_unknown_code_stands_for_itself():
    assert word("stopped_by", {"name": "{0.__class__}"}, "en") == "Stopped by {0.__class__}."
    assert word("from_a_newer_machine", {}, "zh") == "from_a_newer_machine"


def test_modes_and_timings_inside_a_sentence_follow_its_language():
    status = word("status_idle", {"mode": "steer", "approval": "ask"}, "zh")
    assert "排队模式：引导（steer），审批模式：询问（ask）" in status
    resumed = {"number": 1, "when": "schedule_when_cron", "cron": "0 9 * * *", "time": "09:00"}
    assert word("schedule_resumed", resumed, "zh") == "定时任务 #1 已恢复，按“0 9 * * *”执行，下次 09:00。"
    assert word("schedule_resumed", {"number": 1, "when": "as stored"}, "en") == "Schedule #1 is on again, as stored."
