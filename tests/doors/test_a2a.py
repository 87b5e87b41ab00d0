"""A bot as an A2A agent, as the official client meets it."""

import secrets
import subprocess
import sys

import httpx
import pytest
from a2a import types
from a2a.client import A2AClientError, ClientConfig, create_client
from a2a.client.card_resolver import parse_agent_card
from a2a.types import Part, TaskState
from a2a.utils import errors
from a2a.utils.proto_utils import validate_proto_required_fields

from tests.harness.manual import examples


@pytest.fixture
def bot(owner, group):
    return owner.add_bot(group, "dev", publishes_card=True, approval_mode="yolo")


@pytest.fixture
async def connect(server, bot):
    opened = []

    async def connect(token, **config):
        headers = {"Authorization": f"Bearer {token}"}
        opened.append(httpx.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60))
        return await create_client(f"{server.url}/a2a/{bot}", ClientConfig(httpx_client=opened[-1], **config))

    yield connect
    for http in opened:
        await http.aclose()


def saying(text, *parts, **fields):
    fields = {"message_id": secrets.token_hex(8), "role": types.Role.ROLE_USER, **fields}
    return types.SendMessageRequest(message=types.Message(parts=[Part(text=text), *parts], **fields))


async def task_after(client, request):
    (answer,) = [event async for event in client.send_message(request)]
    return answer.task


def reply(task):
    return task.artifacts[0].parts[0].text


async def test_a_card_is_the_owners_choice_and_the_manuals_example_works(server, owner, group, monkeypatch):
    bot = owner.add_bot(group, "dev", role="A private prompt")
    address = f"{server.url}/a2a/{bot}"
    card = f"{address}/.well-known/agent-card.json"
    assert (server.client().http.get(card).status_code, owner.refusal("POST", address)) == (404, (404, "not_found"))

    owner.patch(f"/bots/{bot}", publishes_card=True, card_description="Fixes the backend")
    published = server.client().get(card)
    validate_proto_required_fields(parse_agent_card(dict(published)))
    assert (published["name"], published["description"], "private" in str(published)) == (
        "dev",
        "Fixes the backend",
        False,
    )
    assert server.client().refusal("POST", address) == (401, "not_signed_in")

    for name, value in {"GONGGONG_URL": server.url, "GONGGONG_TOKEN": owner.token, "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    exec(*examples("mcp-and-a2a.md", "python"), example := {})
    assert await example["ask"](bot, "[[say hello 你好]]") == "hello 你好"


async def test_a_task_streams_as_it_goes_and_can_be_read_again(connect, owner, member, group, gate):
    client, text, events = await connect(owner.token), "", []
    async for event in client.send_message(saying(f"[[slow 3 0]] [[wait {gate}]] [[say end]]")):
        events.append(event)
        if event.HasField("artifact_update"):
            update = event.artifact_update
            text = (text if update.append else "") + update.artifact.parts[0].text
            gate.touch()  # so the run ends only if its first words came while it was live

    task = await client.get_task(types.GetTaskRequest(id=events[0].task.id))
    assert (text, task.context_id) == (reply(task), group)
    assert (text.startswith("word0"), text.endswith("end"), text) == (True, True, owner.run(task.id)["reply"])
    assert events[-2].artifact_update.last_chunk
    assert events[-1].status_update.status.state == task.status.state == TaskState.TASK_STATE_COMPLETED
    with pytest.raises(errors.TaskNotCancelableError):
        await client.cancel_task(types.CancelTaskRequest(id=task.id))
    with pytest.raises(errors.UnsupportedOperationError):
        await anext(client.subscribe(types.SubscribeToTaskRequest(id=task.id)))
    for reader, run in [(await connect(member.token), task.id), (client, owner.ask(group, "@dev hi"))]:
        with pytest.raises(errors.TaskNotFoundError):
            await reader.get_task(types.GetTaskRequest(id=run))


async def test_a_caller_cannot_approve_but_can_cancel(connect, owner, group):
    client = await connect(owner.token, streaming=False, polling=True)
    task = await task_after(client, saying("[[run touch made]]"))
    owner.approval(task.id)
    approving = await task_after(client, saying("/approve 1"))
    with pytest.raises(errors.UnsupportedOperationError):
        await task_after(client, saying("1", task_id=task.id))

    made = owner.post("/tokens", read_only=True)
    reader = await connect(made["token"])
    watched, revoked = (
        each.subscribe(types.SubscribeToTaskRequest(id=task.id)) for each in (await connect(owner.token), reader)
    )
    for stream in (watched, revoked):
        status = (await anext(stream)).task.status
        assert (status.state, "approve" in status.message.parts[0].text) == (TaskState.TASK_STATE_WORKING, True)
    for write in (reader.cancel_task(types.CancelTaskRequest(id=task.id)), task_after(reader, saying("hi"))):
        with pytest.raises(A2AClientError, match="403"):
            await write
    owner.delete(f"/tokens/{made['id']}")
    with pytest.raises(errors.InvalidRequestError, match="token"):
        await anext(revoked)

    cancelled = await client.cancel_task(types.CancelTaskRequest(id=task.id))
    assert (cancelled.status.state, owner.run(task.id)["state"]) == (TaskState.TASK_STATE_CANCELED, "stopped")
    assert [event async for event in watched][-1].status_update.status == cancelled.status
    owner.finish(approving.id)
    first = await client.list_tasks(types.ListTasksRequest(page_size=1, context_id=group))
    second = await client.list_tasks(types.ListTasksRequest(page_size=1, page_token=first.next_page_token))
    assert ([*(each.id for each in [*first.tasks, *second.tasks])], second.next_page_token) == (
        [approving.id, task.id],
        "",
    )
    assert (await client.list_tasks(types.ListTasksRequest(status=TaskState.TASK_STATE_CANCELED))).total_size == 1


async def test_a_task_stays_working_through_a_pause(server, connect, owner, gate):
    client, states = await connect(owner.token), []
    async for event in client.send_message(saying(f"[[limit {gate} Usage limit. Try again in 1 hour.]] [[say end]]")):
        update = event.status_update
        states += [update.status.state] if event.HasField("status_update") else []
        if "resumesAt" in update.metadata and not gate.exists():
            assert update.status.message.parts[0].text.startswith("Paused until")
            gate.touch()
            server.end_pause(update.task_id)
    assert (gate.exists(), set(states[:-1])) == (True, {TaskState.TASK_STATE_WORKING})
    assert states[-1] == TaskState.TASK_STATE_COMPLETED


async def test_a_task_goes_on_with_its_stand_in(server, connect, owner, group, bot, gate):
    """Both bots meet the limit, so the stand-in pauses."""
    owner.patch(f"/bots/{bot}", stand_in=owner.add_bot(group, "spare"))
    client, streaming = await connect(owner.token, streaming=False, polling=True), await connect(owner.token)

    async def taken_over():
        task = await task_after(client, saying(f"[[limit {gate} Usage limit. Try again in 1 hour.]] [[say end]]"))
        return task.id, owner.reach(owner.finish(task.id)["handoffs"][0]["run"], "paused")["id"]

    async def listed(state):
        return [task.id for task in (await client.list_tasks(types.ListTasksRequest(status=state))).tasks]

    (task, heir), (unwanted, its_heir) = await taken_over(), await taken_over()
    cancelled = await client.cancel_task(types.CancelTaskRequest(id=unwanted))
    assert (cancelled.status.state, owner.run(its_heir)["state"]) == (TaskState.TASK_STATE_CANCELED, "stopped")
    assert await listed(TaskState.TASK_STATE_CANCELED) == [unwanted]
    assert (await listed(TaskState.TASK_STATE_WORKING), await listed(TaskState.TASK_STATE_SUBMITTED)) == ([task], [])

    stream = streaming.subscribe(types.SubscribeToTaskRequest(id=task))
    seen = (await anext(stream)).task
    assert (seen.metadata["run"], "spare takes over" in seen.status.message.parts[0].text) == (heir, True)
    gate.touch()
    server.end_pause(heir)
    *_, words, end = [event async for event in stream]
    assert (words.artifact_update.task_id, end.status_update.status.state) == (task, TaskState.TASK_STATE_COMPLETED)
    assert reply(await client.get_task(types.GetTaskRequest(id=task))) == "end"
    assert await listed(TaskState.TASK_STATE_COMPLETED) == [task]


async def test_messages_go_through_the_intake(connect, owner, member, group, bot):
    client = await connect(member.token, streaming=False)
    data = Part(data={"struct_value": {"fields": {"job": {"string_value": "lint"}}}})
    request = saying("[[prompt]]", data, Part(raw=b"sample", filename="../log.txt"))
    task = await task_after(client, request)
    assert ("log.txt" in reply(task), "lint" in reply(task)) == (True, True)
    assert (await task_after(client, request)).id == task.id
    assert (owner.run(task.id)["requester"], owner.run(task.id)["door"]) == (member.id, "a2a")

    owner.post(f"/groups/{(other := owner.create_group(member))}/members", bot=bot)
    limited = await connect(member.post("/tokens", groups=[group])["token"], streaming=False)
    for sender, bad, error, words in [
        (client, saying("hi"), errors.InvalidParamsError, other),
        (limited, saying("hi", context_id=other), errors.InvalidParamsError, group),
        (limited, saying("else", message_id=request.message.message_id), errors.InvalidParamsError, "already"),
        (limited, saying("x" * 32_001), errors.InvalidParamsError, "32000"),
        (limited, saying("hi", message_id=""), errors.InvalidParamsError, "message_id"),
        (limited, saying("hi", Part(url="https://files.example/a")), errors.ContentTypeNotSupportedError, "fetches"),
    ]:
        with pytest.raises(error, match=words):
            await task_after(sender, bad)

    assert (await task_after(limited, saying("[[error broken]]"))).status.state == TaskState.TASK_STATE_FAILED
    owner.patch(f"/bots/{bot}", trigger_scope="owner")
    status = (await task_after(client, saying("hi", context_id=group))).status
    assert (status.state, owner.username in status.message.parts[0].text) == (TaskState.TASK_STATE_REJECTED, True)


def test_malformed_calls_get_the_protocols_errors(server, owner, bot):
    def code(version="1.0", content=None, **fields):
        body = {"content": content} if content else {"json": {"jsonrpc": "2.0", "id": 1, "method": "GetTask", **fields}}
        headers = {"A2A-Version": version, "Content-Type": "application/json"}
        return owner.http.post(f"{server.url}/a2a/{bot}", headers=headers, **body).json()["error"]["code"]

    assert [code(content=b"{"), code(jsonrpc="1"), code(method="Dance"), code("")] == [-32700, -32600, -32601, -32009]
    assert code(method="CreateTaskPushNotificationConfig") == -32003
    for params in ([], {}, {"id": 5}, {"id": "x", "historyLength": -1}, {"id": "x", "historyLength": {}}):
        assert code(params=params) == -32602
    for message in (5, "x", [], {"parts": [5]}, {"parts": [{"raw": 5}]}, {"parts": [{"raw": "é"}]}, {"role": {}}):
        assert code(method="SendMessage", params={"message": message}) == -32602
    for params in ({"pageToken": "x"}, {"pageSize": 0}, {"statusTimestampAfter": "soon"}):
        assert code(method="ListTasks", params=params) == -32602


def test_the_server_starts_without_the_sdk(tmp_path):
    script = "import django, sys; django.setup(); import gonggong.site.asgi, gonggong.site.urls; print(*sys.modules)"
    env = {"DJANGO_SETTINGS_MODULE": "gonggong.site.settings", "GONGGONG_DATA": str(tmp_path)}
    loaded = set(subprocess.check_output([sys.executable, "-c", script], env=env, text=True).split())
    assert ("gonggong.doors.a2a.views" in loaded, loaded & {"a2a", "google.protobuf"}) == (True, set())
