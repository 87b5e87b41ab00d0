"""What an agent says that it has used."""

from typing import Annotated, Literal

from pydantic import Field

from gonggong.protocol.base import Model

MAX_TOKENS = 10**12
MAX_COST = 10**6
MAX_CURRENCY = 16

Count = Annotated[int, Field(ge=0, le=MAX_TOKENS)]


class Tokens(Model):
    input: Count
    cached: Count = 0  # the part of the input that was read from a cache
    output: Count = 0  # with thoughts


class Cost(Model):
    amount: float = Field(ge=0, le=MAX_COST)
    currency: str = Field(min_length=1, max_length=MAX_CURRENCY)


class Used(Model):
    """One reading. A running total goes as it is: the server keeps the last, so a restart charges nothing twice."""

    type: Literal["used"] = "used"
    session: str
    tokens: Tokens | None = None
    cumulative: bool = False  # the tokens are the session's running total, and not an addition
    partial: bool = False  # the run has used tokens that no reading holds
    cost: Cost | None = None  # always the session's running total
