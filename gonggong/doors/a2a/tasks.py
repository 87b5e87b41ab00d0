"""A run as an A2A task, and the events that lead from one sight of it to the next."""

from collections.abc import Iterator
from datetime import UTC

from a2a import types
from a2a.types import TaskState
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE, TERMINAL_TASK_STATES
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError
from a2a.utils.task import apply_history_length, validate_page_size
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from gonggong.accounts.models import User
from gonggong.bots.models import Bot
from gonggong.groups.access import memberships
from gonggong.groups.models import Door
from gonggong.runs.handoffs import carrier, carriers
from gonggong.runs.models import ACTIVE, Run, RunState
from gonggong.runs.pausing import paused_until
from gonggong.system.language import say, say_reason

# Until then it is "submitted" or "working". "Input required" would ask the caller for what only a person may give.
ENDINGS: dict[str, TaskState] = {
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
    """Once begun it is working until it ends, though it queues again after a pause or for a stand-in."""

    def message(name: str, role: types.Role, text: str) -> types.Message:
        parts = [types.Part(text=text)]
        return types.Message(message_id=name, task_id=run.id, context_id=run.group_id, role=role, parts=parts)

    now = carrier(run)
    if (now.id, now.state) != (run.id, run.state):  # it may have moved on since it was read
        run.refresh_from_db()
    about = {
        "run": now.id,
        "runState": now.state,
        **({"resumesAt": now.resumes_at.isoformat()} if now.resumes_at else {}),
    }
    task = types.Task(id=run.id, context_id=run.group_id, metadata=about)
    task.history.append(message(run.trigger_id, types.Role.ROLE_USER, run.trigger.text))
    going = TaskState.TASK_STATE_WORKING if run.started_at else TaskState.TASK_STATE_SUBMITTED
    task.status.state = ENDINGS.get(now.state, going)
    task.status.timestamp.FromDatetime(now.ended_at or run.started_at or run.created_at)
    taken_over = say_reason(run.reason) if run.reason and now.id != run.id else ""
    if note := "\n".join(filter(None, [taken_over, _note(now)])):
        task.status.message.CopyFrom(message(f"{now.id}-{now.turn}-{now.state}", types.Role.ROLE_AGENT, note))
    if now.reply:
        task.artifacts.append(_reply(now.reply))
    return task


def _note(run: Run) -> str:
    if run.state in (RunState.WAITING_APPROVAL, RunState.WAITING_ANSWER, RunState.WAITING_MACHINE):
        return say(f"a2a_{run.state}")
    reason = say_reason(run.reason) if run.reason else ""
    return say("a2a_paused", until=paused_until(run), reason=reason) if run.resumes_at else reason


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
    if (after.status, after.metadata) != (before.status, before.metadata):
        moved = types.TaskStatusUpdateEvent(
            task_id=after.id, context_id=after.context_id, status=after.status, metadata=after.metadata
        )
        yield types.StreamResponse(status_update=moved)


def page_of(user: User, bot: Bot, query: types.ListTasksRequest) -> types.ListTasksResponse:
    """The last to change comes first. A page's token is how many came before it."""
    validate_page_size(size := query.page_size if query.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE)
    if not ((token := query.page_token or "0").isdecimal() and len(token) < 10):
        raise InvalidParamsError(say("invalid_cursor"))
    now = carriers(OuterRef("id"))[:1]
    changed = Coalesce(Subquery(now.values("ended_at")), "started_at", "created_at")
    runs = _own(user, bot).alias(changed=changed, state_now=Subquery(now.values("state")))
    if query.context_id:
        runs = runs.filter(group=query.context_id)
    if query.status in (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING):
        runs = runs.filter(state_now__in=ACTIVE, started_at__isnull=query.status == TaskState.TASK_STATE_SUBMITTED)
    elif query.status:
        runs = runs.filter(state_now__in=[state for state, ending in ENDINGS.items() if ending == query.status])
    if query.HasField("status_timestamp_after"):
        runs = runs.filter(changed__gte=query.status_timestamp_after.ToDatetime(UTC))
    start, total = int(token), runs.count()
    tasks = [apply_history_length(task_of(run), query) for run in runs.order_by("-changed", "id")[start : start + size]]
    for task in tasks if not query.include_artifacts else ():
        task.ClearField("artifacts")
    following = str(start + size) if start + size < total else ""
    return types.ListTasksResponse(tasks=tasks, next_page_token=following, page_size=size, total_size=total)
