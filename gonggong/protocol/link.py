"""The frames on a bound machine's socket, which the machine opens at /api/v1/machine/socket.

A machine says Hello, and is answered with Welcome or Refused. `Hello.protocol` and Refused never change shape.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from gonggong.protocol.base import Model, Reason
from gonggong.protocol.calls import AnyCall
from gonggong.protocol.orders import Order

# In bytes.
MAX_FRAME = 512 * 1024  # a longer one goes by HTTP, as a Parcel
MAX_PARCEL = 16 * 2**20
WINDOW = 4 * 2**20  # once this much is reported and not yet Stored, the machine waits

MAX_BATCH = 200  # reports in a frame
REMEMBERED_ORDERS = 1000

Key = Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,32}$")]
Label = Annotated[str, Field(max_length=64)]


class Hello(Model):
    type: Literal["hello"] = "hello"
    protocol: int
    version: Label
    system: Label
    restarted: bool  # this process has not been welcomed before
    working: list[Key] = Field(max_length=1000)  # its live runs
    taken: list[Key] = Field(max_length=REMEMBERED_ORDERS)  # its latest orders, in case a Taken was lost


class Welcome(Model):
    type: Literal["welcome"] = "welcome"


class Refused(Model):
    type: Literal["refused"] = "refused"
    code: str
    message: str


class Heartbeat(Model):
    """The machine sends it, and the server sends it back."""

    type: Literal["heartbeat"] = "heartbeat"


class Orders(Model):
    type: Literal["orders"] = "orders"
    orders: list[tuple[str, Order]]  # each with its key


class Taken(Model):
    """These orders are noted on the machine's disk."""

    type: Literal["taken"] = "taken"
    keys: list[Key] = Field(max_length=REMEMBERED_ORDERS)


class Reports(Model):
    type: Literal["reports"] = "reports"
    reports: list[str] = Field(max_length=MAX_BATCH)  # JSON, each judged alone so that a bad one holds up no other
    through: int  # the last one's number in the machine's journal


class Stored(Model):
    """Reports up to this number are committed."""

    type: Literal["stored"] = "stored"
    through: int


class CaughtUp(Model):
    """Every report from before the Hello has been sent."""

    type: Literal["caught_up"] = "caught_up"


class Leaving(Model):
    """The machine is stopping. It takes no more orders, but has last reports to send."""

    type: Literal["leaving"] = "leaving"


class Asked(Model):
    type: Literal["asked"] = "asked"
    id: str
    call: AnyCall


class Answered(Model):
    type: Literal["answered"] = "answered"
    id: Key
    answer: dict[str, Any] = {}
    problem: Reason | None = None


class Parcel(Model):
    """Stands for a frame that is held at /api/v1/machine/parcels."""

    type: Literal["parcel"] = "parcel"
    id: Key


FromMachine = Annotated[
    Heartbeat | Taken | Reports | CaughtUp | Leaving | Answered | Parcel, Field(discriminator="type")
]
FromServer = Annotated[Welcome | Refused | Heartbeat | Orders | Stored | Asked | Parcel, Field(discriminator="type")]
