"""A run as an A2A task, and the events that lead from one sight of it to the next."""

from collections.abc import Iterator
from datetime import UTC

from a2a import types
from a2a.types import TaskState
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE, TERMINAL_TASK_STATES
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError
from a2a.utils.task import apply_history_length, validate_page_size
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from gonggong.accounts.models import User
from gonggong.bots.models import Bot
from gonggong.groups.access import memberships
from gonggong.groups.models import Door
from gonggong.runs.models import WAITING, Run, RunState
from gonggong.system.language import say, say_reason

# Every other state is "working". "Input required" would ask the caller for what only a person may give.
STATES = {
    **dict.fromkeys(WAITING, TaskState.TASK_STATE_SUBMITTED),
    RunState.COMPLETED: TaskState.TASK_STATE_COMPLETED,
    RunState.FAILED: TaskState.TASK_STATE_FAILED,
    RunState.STOPPED: TaskState.TASK_STATE_CANCELED,
    RunState.VOIDED: TaskState.TASK_STATE_CANCELED,
    RunState.REFUSED: TaskState.TASK_STATE_REJECTED,
}


def _own(user: User, bot: Bot) -> QuerySet[Run]:
    runs = Run.objects.filter(bot=bot, requester=user, door=Door.A2A, hop=0)
    return runs.filter(group__in=memberships(user).values("group")).select_related("trigger")


def own_run(user: User, bot: Bot, task_id: str) -> Run:
    if run := _own(user, bot).filter(id=task_id).first():
        return run
    raise TaskNotFoundError(say("a2a_task_unknown"))


def has_ended(task: types.Task) -> bool:
    return task.status.state in TERMINAL_TASK_STATES


def task_of(run: Run) -> types.Task:
    def message(name: str, role: types.Role, text: str) -> types.Message:
        parts = [types.Part(text=text)]
        return types.Message(message_id=name, task_id=run.id, context_id=run.group_id, role=role, parts=parts)

    task = types.Task(id=run.id, context_id=run.group_id, metadata={"runState": run.state})
    task.history.append(message(run.trigger_id, types.Role.ROLE_USER, run.trigger.text))
    task.status.state = STATES.get(run.state, TaskState.TASK_STATE_WORKING)
    task.status.timestamp.FromDatetime(run.ended_at or run.started_at or run.created_at)
    if note := _note(run):
        task.status.message.CopyFrom(message(f"{run.id}-{run.state}", types.Role.ROLE_AGENT, note))
    if run.reply:
        task.artifacts.append(_reply(run.reply))
    return task


def _note(run: Run) -> str:
    if run.state in (RunState.WAITING_APPROVAL, RunState.WAITING_ANSWER, RunState.WAITING_MACHINE):
        return say(f"a2a_{run.state}")
    return say_reason(run.reason) if run.reason else ""


def _reply(text: str) -> types.Artifact:
    return types.Artifact(artifact_id="reply", name="reply", parts=[types.Part(text=text, media_type="text/markdown")])


def changes(before: types.Task, after: types.Task) -> Iterator[types.StreamResponse]:
    """The reply grows by appends. Where the agent has begun its answer anew, it is replaced."""
    old, new = (task.artifacts[0].parts[0].text if task.artifacts else "" for task in (before, after))
    if new != old or (new and has_ended(after)):
        append = bool(old) and new != old and new.startswith(old)
        grown = types.TaskArtifactUpdateEvent(
            task_id=after.id,
            context_id=after.context_id,
            artifact=_reply(new[len(old) :] if append else new),
            append=append,
            last_chunk=has_ended(after),
        )
        yield types.StreamResponse(artifact_update=grown)
    if after.status != before.status:
        moved = types.TaskStatusUpdateEvent(
            task_id=after.id, context_id=after.context_id, status=after.status, metadata=after.metadata
        )
        yield types.StreamResponse(status_update=moved)


def page_of(user: User, bot: Bot, query: types.ListTasksRequest) -> types.ListTasksResponse:
    """The last to change comes first. A page's token is how many came before it."""
    validate_page_size(size := query.page_size if query.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE)
    if not ((token := query.page_token or "0").isdecimal() and len(token) < 10):
        raise InvalidParamsError(say("invalid_cursor"))
    runs = _own(user, bot).annotate(changed=Coalesce("ended_at", "started_at", "created_at"))
    if query.context_id:
        runs = runs.filter(group=query.context_id)
    if query.status:
        working = TaskState.TASK_STATE_WORKING
        runs = runs.filter(state__in=[state for state in RunState.values if STATES.get(state, working) == query.status])
    if query.HasField("status_timestamp_after"):
        runs = runs.filter(changed__gte=query.status_timestamp_after.ToDatetime(UTC))
    start, total = int(token), runs.count()
    tasks = [apply_history_length(task_of(run), query) for run in runs.order_by("-changed", "id")[start : start + size]]
    for task in tasks if not query.include_artifacts else ():
        task.ClearField("artifacts")
    following = str(start + size) if start + size < total else ""
    return types.ListTasksResponse(tasks=tasks, next_page_token=following, page_size=size, total_size=total)
