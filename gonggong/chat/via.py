"""What a surface knows of a message that its words do not say."""

from collections.abc import Callable
from dataclasses import dataclass

from gonggong.accounts.models import User
from gonggong.runs.asks import Asked
from gonggong.runs.models import Approval


@dataclass(frozen=True)
class Via:
    to_bots: bool = False  # it is meant for a bot, though it may name none
    default_bot: str | None = None
    # Raises a Refusal where this surface is no place for that person's decision. It can only narrow who decides.
    check_decision: Callable[[Approval, User, str], None] = lambda approval, user, decision: None
    # The same, for a reply that does not say which request it means: this surface may not have shown that one.
    check_seen: Callable[[Asked], None] = lambda asked: None
    origin: str = ""  # an IM platform
    # A Door. Its words are only ever a request of their own; with `default_bot`, for that bot alone.
    door: str = ""


WEB = Via()
