"""The words of a run, as they stream."""

from collections.abc import Callable

from gonggong.protocol.base import MAX_REPLY
from gonggong.protocol.reports import Text
from gonggong.runner.clipping import scrub
from gonggong.runner.masking import Masker
from gonggong.runner.pacer import Pacer

_TEXT_SECONDS = 0.05
_CUT = "\n\n[… the rest is omitted …]"


class ReplyPart:
    """What the agent says between two tool calls. The last part is the run's reply."""

    def __init__(self, number: int, emit: Callable[[Text], None]) -> None:
        self._number = number
        self._emit = emit
        self._masker = Masker(prose=True)
        self._sent = 0
        self._full = False
        self._message = ""
        self._message_start = 0
        self.text = ""
        self.pacer = Pacer(_TEXT_SECONDS, self._send)

    def add(self, text: str, message: str) -> None:
        """`message` is ACP's id of the message that the text belongs to. Each message is a paragraph of its own."""
        if self._full:
            return
        if not message or message != self._message:
            self._message_start = len(self.text) + self._masker.held
        if message and self._message not in ("", message):
            self._keep(self._masker.end())
            self._message_start = len(self.text)
            text = "\n\n" + text
        self._message = message
        self._keep(self._masker.add(text))

    def end(self) -> None:
        """Sends everything, also the words that were held back as the possible beginning of a secret."""
        self._keep(self._masker.end())
        self.pacer.flush()

    @property
    def last_message(self) -> str:
        """Text without an id counts as a message of its own."""
        return self.text[self._message_start :].strip()

    def take_back_last_message(self) -> None:
        self.text = self.text[: self._message_start]
        self._sent = min(self._sent, self._message_start)
        self.pacer.changed()

    def _keep(self, text: str) -> None:
        if text and not self._full:
            self.text += scrub(text[: MAX_REPLY + 1])
            if len(self.text) > MAX_REPLY:
                kept = MAX_REPLY - len(_CUT)
                self.text, self._sent, self._full = self.text[:kept] + _CUT, min(self._sent, kept), True
            self.pacer.changed()

    def _send(self) -> None:
        self._emit(Text(part=self._number, offset=self._sent, text=self.text[self._sent :]))
        self._sent = len(self.text)
