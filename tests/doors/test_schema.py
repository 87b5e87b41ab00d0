"""schemathesis calls the API as its schema describes it.

TEST_SCHEMA_EXAMPLES=25 makes that many calls of each, and as many that break the schema. It takes minutes.
"""

import json
import os
import re
from urllib.parse import urlencode

import hypothesis
import pytest
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.harness.server import Server

EXAMPLES = int(os.environ.get("TEST_SCHEMA_EXAMPLES", 0))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# These would clone, install, call or open whatever was made up for them.
LEFT_OUT = re.compile(
    r"POST /(setup|connections.*|routes|machines/.*|.*/outgoing-webhooks|.*/projects)$"
    r"|PATCH /(connections|routes)/|PUT .*/workspace$"
)
AN_ADDRESS = re.compile(r'"(host|(\w+_)?(urls?|paths?|address|workspace))": {')
MAX_QUERY = 15_000  # Twisted hangs up on a request line of 16 KiB
PINNED = {"agent": "mock"}  # the shell agent would run made-up messages


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        server.set_up()
        yield server


@pytest.fixture
def things(server):
    """Something real for each path parameter, so that calls get past the 404."""
    admin, member = server.admin, server.person()
    group = admin.create_group(member)
    bot = admin.add_bot(group, "dev")
    file = admin.upload(group, "notes.txt", b"sample")["id"]
    message = admin.send(group, "@dev [[write a.txt a]] [[question Which? | A | B]]", attachments=[file])
    (run,) = message["runs"]
    approval = admin.approval(run)["id"]
    admin.post(f"/approvals/{approval}/decision", decision="always")
    question = admin.question(run)["id"]
    admin.post(f"/questions/{question}/answer", answers=[["A"]])
    admin.finish(run)
    member.send(group, "@admin hello", quote=message["id"])
    webhook = admin.post(f"/groups/{group}/incoming-webhooks", name="CI")
    invitation = admin.post("/invitations")
    ids = {"group": group, "bot": bot, "attachment": file, "message": message["id"], "run": run, "approval": approval}
    ids |= {"question": question, "user": member.id, "member": member.id, "machine": admin.machine()["id"]}
    ids |= {"webhook": webhook["id"], "invitation": invitation["id"], "code": admin.post("/machine-codes")["id"]}
    ids["schedule"] = admin.post(f"/groups/{group}/schedules", bot=bot, task="a task", cron="0 9 1 7 *")["id"]
    ids["connection"] = admin.post("/connections", platform="feishu")["id"]  # this server has no address for it
    ids["token"] = admin.post("/tokens", groups=[group])["id"]
    ids["grant"] = admin.all(f"/bots/{bot}/grants")[0]["id"]
    others = {"secret": webhook["url"].split("/")[-1], "code": invitation["code"], "emoji": "👍"}
    return {f"{name}_id": value for name, value in ids.items()} | others


def name_of(operation):
    return operation.label.replace("/api/v1", "")


def turn(operation):
    """Reading goes first. What limits or removes things goes last, the innermost first."""
    method, spoils = operation.method.upper(), operation.path.endswith(("/parameters", "/recall"))
    return method != "GET", method == "DELETE" or spoils, -operation.path.count("/")


def try_out(operation, server, things, mode):
    statuses = set()

    @hypothesis.seed(8)
    @hypothesis.settings(
        max_examples=EXAMPLES or 2,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def call(case):
        hypothesis.assume(len(urlencode(case.query or {}, doseq=True)) < MAX_QUERY)
        case.path_parameters = {name: things.get(name, "none") for name in case.path_parameters}
        if isinstance(case.body, dict):
            real = PINNED | {name.removesuffix("_id"): value for name, value in things.items() if name.endswith("_id")}
            case.body |= {name: real[name] for name in case.body.keys() & real if isinstance(case.body[name], str)}
        headers = {"Authorization": f"Bearer {server.admin.token}"}
        statuses.add(case.call_and_validate(base_url=server.url, headers=headers, checks=CHECKS).status_code)

    call()
    return statuses


@pytest.mark.timeout(180 + 30 * EXAMPLES)
def test_no_call_crashes_or_answers_otherwise_than_the_schema_says(server, things):
    described = server.client().get("/schema")
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    operations = [
        result.ok() for result in schemathesis.openapi.from_dict(described, config=config).get_all_operations()
    ]
    operations = [operation for operation in operations if not LEFT_OUT.match(name_of(operation))]
    for operation in operations:
        body = json.dumps(operation.definition.raw.get("requestBody", {}))
        assert not takes_an_address(body, described["components"]["schemas"]), f"leave out {operation.label}"

    succeeded, failures = set(), []
    for operation in sorted(operations, key=turn):
        has_input = list(operation.query) or list(operation.body)
        for mode in list(GenerationMode) if has_input and EXAMPLES else [GenerationMode.POSITIVE]:
            try:
                if min(try_out(operation, server, things, mode)) < 300:
                    succeeded.add(name_of(operation))
            except hypothesis.errors.Unsatisfiable:  # any text will do for its only parameter
                assert mode == GenerationMode.NEGATIVE
            except schemathesis.errors.FailureGroup as failure:
                failures.append(f"{operation.label}\n{failure.message}\n" + "\n".join(map(str, failure.exceptions)))
    print("never succeeded:", sorted({name_of(operation) for operation in operations} - succeeded))
    assert not failures, "\n\n".join(failures)
    assert "Traceback" not in server.log.read_text()
    assert len(succeeded) > len(operations) / 2


def takes_an_address(shape, shapes):
    inner = (json.dumps(shapes[name]) for name in re.findall(r"#/components/schemas/(\w+)", shape))
    return AN_ADDRESS.search(shape) or any(takes_an_address(each, shapes) for each in inner)
