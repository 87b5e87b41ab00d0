"""A2A 1.0 over JSON-RPC. The SDK's own server keeps tasks and needs Starlette, so only its types are used."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any, TypeVar

from a2a import types
from a2a.utils import errors
from a2a.utils.constants import VERSION_HEADER
from a2a.utils.proto_utils import validate_proto_required_fields
from a2a.utils.task import apply_history_length, validate_history_length
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message
from rest_framework.request import Request

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import check_may_write
from gonggong.accounts.models import User
from gonggong.bots.models import Bot
from gonggong.doors.a2a import asking, tasks
from gonggong.doors.watching import Watch, streamed
from gonggong.groups.log import writing_group
from gonggong.runs import ending
from gonggong.runs.handoffs import carrier
from gonggong.runs.models import Run
from gonggong.system.errors import Refusal
from gonggong.system.language import current_language, say
from gonggong.system.wording import word

M = TypeVar("M", bound=Message)
CANCEL_SECONDS = 30
Shown = Callable[[types.Task], Message]


class Call:
    def __init__(self, request: Request, bot: Bot) -> None:
        self._request, self._bot, self._user = request, bot, caller(request)
        self._language = current_language()
        self._id: str | int | None = None
        self._params: Any = None

    def answer(self) -> HttpResponseBase:
        """Refusals of the caller, not of the call, keep their HTTP status: 403, 413 and 429."""
        try:
            return self._dispatch(self._method())
        except errors.A2AError as error:
            return _at_once(self._failure(error))
        except Refusal as refusal:
            if refusal.status not in (400, 409):
                raise
            kind = errors.JSONParseError if refusal.code == "invalid_json" else errors.InvalidParamsError
            return _at_once(self._failure(kind(say(refusal.code, **refusal.details))))

    def _method(self) -> str:
        body: Any = self._request.data
        self._id = body["id"] if type(body.get("id")) in (str, int) else None
        if self._id is None or body.get("jsonrpc") != "2.0" or not isinstance(method := body.get("method"), str):
            raise errors.InvalidRequestError
        version = self._request.headers.get(VERSION_HEADER) or self._request.query_params.get(VERSION_HEADER, "")
        if version.partition(".")[0] != "1":
            raise errors.VersionNotSupportedError(say("a2a_version"))
        self._params = body.get("params", {})
        return method

    def _dispatch(self, method: str) -> HttpResponseBase:
        match method:
            case "SendMessage" | "SendStreamingMessage":
                return self._send(self._read(types.SendMessageRequest()), stream=method != "SendMessage")
            case "GetTask":
                validate_history_length(wanted := self._read(types.GetTaskRequest()))
                return _at_once(self._result(apply_history_length(tasks.task_of(self._run(wanted.id)), wanted)))
            case "ListTasks":
                validate_history_length(query := self._read(types.ListTasksRequest()))
                return _at_once(self._result(tasks.page_of(self._user, self._bot, query)))
            case "SubscribeToTask":
                if tasks.has_ended(tasks.task_of(run := self._run(self._read(types.SubscribeToTaskRequest()).id))):
                    raise errors.UnsupportedOperationError(say("a2a_task_ended"))
                return self._stream(run, lambda task: task)
            case "CancelTask":
                return self._cancel(self._run(self._read(types.CancelTaskRequest()).id))
            case "GetExtendedAgentCard":
                raise errors.UnsupportedOperationError
            case _ if "TaskPushNotificationConfig" in method:
                raise errors.PushNotificationNotSupportedError
        raise errors.MethodNotFoundError

    def _read(self, params: M) -> M:
        if not isinstance(self._params, dict):
            raise errors.InvalidParamsError
        try:
            ParseDict(self._params, params, ignore_unknown_fields=True)
        except ParseError as error:
            raise errors.InvalidParamsError(str(error)[:300]) from None
        validate_proto_required_fields(params)
        return params

    def _run(self, task_id: str) -> Run:
        return tasks.own_run(self._user, self._bot, task_id)

    def _send(self, sent: types.SendMessageRequest, *, stream: bool) -> HttpResponseBase:
        validate_history_length(wishes := sent.configuration)
        if wishes.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        if sent.message.task_id and self._run(sent.message.task_id):
            raise errors.UnsupportedOperationError(say("a2a_takes_no_more"))
        run = asking.ask(self._user, self._bot, sent.message)

        def shown(task: types.Task) -> Message:
            return types.SendMessageResponse(task=apply_history_length(task, wishes))

        if stream:
            return self._stream(run, lambda task: apply_history_length(task, wishes))
        if wishes.return_immediately:
            return _at_once(self._result(shown(tasks.task_of(run))))
        return streamed(self._at_its_end(self._watch(run), shown, float("inf")))

    def _cancel(self, run: Run) -> HttpResponseBase:
        check_may_write(self._user)
        if tasks.has_ended(task := tasks.task_of(run)) and task.status.state != types.TaskState.TASK_STATE_CANCELED:
            raise errors.TaskNotCancelableError(say("a2a_task_ended"))
        with writing_group(run.group_id):  # so that no stand-in takes over in between
            ending.stop_run(carrier(run), ending.stopped_by(self._user))
        return streamed(self._at_its_end(self._watch(run), lambda task: task, CANCEL_SECONDS))

    def _watch(self, run: Run) -> Watch[types.Task]:
        def look(user: User) -> types.Task:
            task = tasks.task_of(tasks.own_run(user, self._bot, run.id))
            watch.subject_id = str(task.metadata["run"])  # a stand-in's words come under its own run
            return task

        watch = Watch(self._request, run.group_id, run.id, look)
        return watch

    async def _at_its_end(self, watch: Watch[types.Task], shown: Shown, seconds: float) -> AsyncIterator[str]:
        try:
            async with aclosing(watch.sights(seconds)) as sights:
                async for task in sights:
                    if tasks.has_ended(task):
                        break
                    yield " "  # keeps the connection alive, and is still JSON
            yield self._result(shown(task))
        except (errors.A2AError, Refusal) as error:
            yield self._failure(error)

    def _stream(self, run: Run, opening: Callable[[types.Task], types.Task]) -> HttpResponseBase:
        async def events(known: types.Task) -> AsyncIterator[str]:
            yield f"data: {self._result(types.StreamResponse(task=opening(known)))}\n\n"
            try:
                async with aclosing(watch.sights()) as sights:
                    while not tasks.has_ended(known):
                        news = tasks.changes(known, known := await anext(sights))
                        yield "".join(f"data: {self._result(event)}\n\n" for event in news) or ":\n\n"
            except (errors.A2AError, Refusal) as error:
                yield f"data: {self._failure(error)}\n\n"

        watch = self._watch(run)
        return streamed(events(tasks.task_of(run)), "text/event-stream")

    def _result(self, result: Message) -> str:
        every_field = isinstance(result, types.ListTasksResponse)  # its empty fields are required
        fields = MessageToDict(result, always_print_fields_with_no_presence=every_field)
        return json.dumps({"jsonrpc": "2.0", "id": self._id, "result": fields})

    def _failure(self, error: errors.A2AError | Refusal) -> str:
        if isinstance(error, Refusal):  # once an answer has begun, it is too late for a status
            error = errors.InvalidRequestError(word(error.code, error.details, self._language))
        details = "".join(f" {each['field']}: {each['message']}" for each in (error.data or {}).get("errors", []))
        fields = {"code": errors.JSON_RPC_ERROR_CODE_MAP[type(error)], "message": f"{error.message}{details}"}
        return json.dumps({"jsonrpc": "2.0", "id": self._id, "error": fields})


def _at_once(body: str) -> HttpResponse:
    return HttpResponse(body, content_type="application/json")
