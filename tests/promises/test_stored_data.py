"""What a release stored opens whole."""

import json
import tarfile

import pytest

from tests.harness.client import PASSWORD
from tests.harness.feishu.samples import png
from tests.harness.sample_team import PRIVATE
from tests.harness.server import Server
from tests.promises.release import RELEASED, answers_of, manage, rows_of

READ_EVERYTHING = """
from django.apps import apps
from gonggong.bridges.models import Connection
from gonggong.bridges.platforms import credentials_of

assert [list(model.objects.all()) for model in apps.get_models()]
assert [credentials_of(connection) for connection in Connection.objects.all()]
"""
NOT_STORED = {"allowed"}  # it follows the operator's settings


def lost(old, new, where):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - NOT_STORED:
            yield from lost(old[key], new.get(key, "nothing"), f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        by_id = {each["id"]: each for each in new if isinstance(each, dict) and "id" in each}
        for index, each in enumerate(old):
            yield from lost(each, by_id.get(each["id"]) if by_id else [*new, None][index], f"{where}[{index}]")
    elif old != new:
        yield f"{where}: {old!r} became {new!r}"


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda release: release.name)
def test_its_data_folder_opens_whole(release, tmp_path):
    with tarfile.open(release / "data.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    stored, server = json.loads((release / "data.json").read_text()), Server(tmp_path, head_start=False)
    ids, rows = stored["ids"], rows_of(server.data)

    manage(server, "migrate")
    manage(server, "shell", "--command", READ_EVERYTHING)
    migrated = rows_of(server.data)
    assert [table for table, count in rows.items() if migrated.get(table, 0) < count] == []

    with server:
        owner = server.client(stored["token"])
        assert list(lost(stored["answers"], answers_of(owner, ids), "")) == []
        assert server.client().sign_in("sample-owner", PASSWORD).id == ids["user"]
        assert owner.http.get(f"/attachments/{ids['attachment']}").content == png()
        run = owner.finish(owner.ask(ids["group"], f"@dev [[run ls {PRIVATE}.txt]]"), decision="once")
        assert run["reply"].strip() == f"result: {PRIVATE}.txt"
    assert "Traceback" not in server.log.read_text()
