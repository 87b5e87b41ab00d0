"""A program written against a release keeps working."""

import json
from copy import deepcopy

import pytest

from tests.promises.breaks import breaks
from tests.promises.release import RELEASED, described, fields_of
from tests.promises.sample import lived_in

RELEASES = sorted(RELEASED.iterdir())
PARTS = ["api", "machine-protocol", "command-line"]


@pytest.fixture(scope="module")
def today():
    return described()


def promised(release, part):
    return json.loads((release / f"{part}.json").read_text())


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_nothing_that_was_released_is_broken(today, release, part):
    assert breaks(promised(release, part), today[part]) == []


def test_every_released_event_still_comes_with_its_fields(tmp_path):
    with lived_in(tmp_path) as (_, _, events):
        sent = fields_of(events)
    for release in RELEASES:
        for kind, fields in promised(release, "events").items():
            assert set(fields) <= set(sent.get(kind, [])), kind


def fields(described, shape):
    return described["shapes"][shape]["properties"]


@pytest.mark.parametrize(
    ("part", "change", "named"),
    [
        ("api", lambda new: new["sent"].pop("GET /api/v1/me"), "GET /api/v1/me: is gone"),
        ("api", lambda new: fields(new, "Run").pop("reply"), ".reply: is gone"),
        ("api", lambda new: new["shapes"]["Run"]["required"].remove("reply"), ".reply: may now be missing"),
        ("api", lambda new: fields(new, "Run")["reply"].update(nullable=True), ".reply: may now be null"),
        ("api", lambda new: fields(new, "Run")["reply"].update(type="integer"), ".reply: may now be integer"),
        ("api", lambda new: fields(new, "Run")["state"]["enum"].remove("queued"), "can no longer be ['queued']"),
        ("api", lambda new: new["sent"]["GET /api/v1/groups"]["required"].append("limit"), "limit: is now required"),
        (
            "machine-protocol",
            lambda new: new["sent"]["hello"]["properties"]["version"].update(maxLength=8),
            "tighter maxLength",
        ),
        ("machine-protocol", lambda new: fields(new, "Stored")["type"].update(const="kept"), "'stored')"),
        ("command-line", lambda new: new["sent"]["gonggong serve"]["properties"].pop("--port"), "--port: is gone"),
        ("command-line", lambda new: new["sent"].pop("GONGGONG_REDIS_URL"), "GONGGONG_REDIS_URL: is gone"),
    ],
)
def test_a_planted_break_is_named(today, part, change, named):
    change(new := deepcopy(today[part]))
    assert named in "\n".join(breaks(today[part], new))


def test_additions_break_nothing(today):
    new = deepcopy(today["api"])
    fields(new, "Run")["sample"] = new["sent"]["GET /api/v1/groups"]["properties"]["sample"] = {"type": "string"}
    fields(new, "Run")["state"]["enum"].append("sample")
    new["sent"]["GET /api/v1/sample"] = {}
    assert breaks(today["api"], new) == []
