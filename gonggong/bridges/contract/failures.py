"""How an adapter fails. The class says what the core does next, and the reason is for people."""

from collections.abc import Collection

from gonggong.protocol.base import Problem


class Failure(Problem):
    """Trying again would not help. A send is marked as failed; a connection stops in the state `error`."""


class TryLater(Failure):
    """Nothing was done. The core repeats the call, or connects again, after a growing pause."""

    wait = 0.0

    def after(self, seconds: float) -> "TryLater":
        self.wait = seconds
        return self


class OutcomeUnknown(TryLater):
    """A send may have arrived. It is repeated only where the platform drops repeats."""


class Unconfirmed(Failure):
    """An earlier try of a stream's last edit may have arrived, and the platform will not say. It is shown as that."""


class ContentRefused(Failure):
    """The core tries a plainer form: bare text, then a file."""


class Screened(Failure):
    """The organisation's filter blocked the words. No other form is tried, and the chat is told."""


class WindowClosed(Failure):
    """The envelope's ticket is spent or, if it had none, the chat takes nothing unprompted."""


class SignedOut(Failure):
    """The credentials no longer work. The connection stops in the state `expired`, and its outbox waits."""


def caused_by(failure: Failure, codes: Collection[int]) -> bool:
    """For an adapter that gives the platform's code as the parameter `error`."""
    return failure.reason.params.get("error") in {str(code) for code in codes}
