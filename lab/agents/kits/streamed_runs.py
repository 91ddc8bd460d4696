"""The kit for an agent whose run lasts as long as the answer to the request that began it."""

from collections.abc import Iterable
from dataclasses import dataclass

from lab.agents.decoder import Decoder, Raw, Seen, SeenFailure, SeenStatus
from lab.history.kinds import WAITING, StatusName


@dataclass
class _Answer:
    status: int | None = None
    refusal: str = ""  # its body, if its status is an error
    failed: bool = False


class StreamedRuns(Decoder):
    """A decoder for the runs that `wire.stream` begins. A subclass says what the lines of an answer mean."""

    def __init__(self) -> None:
        self.waiting: set[str] = set()  # the conversations that have asked for an approval
        self._open: dict[tuple[str, str], dict[int, _Answer]] = {}  # by server, conversation and call
        self._at_rest: dict[tuple[str, str], StatusName] = {}  # by server and conversation

    def read_line(self, raw: Raw) -> str | None:
        """Return the words of the error in a line, if it is one. Add to `waiting` if it asks for an approval."""
        return None

    def read(self, raw: Raw) -> Iterable[Seen]:
        name, answers = raw.conversation, self._open.setdefault((raw.server, raw.conversation), {})
        answer = answers.get(raw.call) or _Answer()
        if raw.kind == "started":
            self._at_rest = {key: status for key, status in self._at_rest.items() if key[0] != raw.server}
            self._open = {key: each for key, each in self._open.items() if key[0] != raw.server}
        elif raw.kind == "opened":
            answers[raw.call] = answer
        elif raw.kind == "head":
            answer.status = raw.status
            if (raw.status or 0) < 300 and raw.op != "run":  # a message or a decision answers what was asked
                self.waiting.discard(name)
        elif raw.kind == "line" and (answer.status or 0) >= 300:
            answer.refusal += raw.text
        elif raw.kind == "line" and (error := self.read_line(raw)):
            answer.failed = True
            yield SeenFailure(raw.call, error)
        elif raw.kind == "closed":
            if not answers.pop(raw.call, None):  # it was to the server before this one, whose status is not at stake
                return
            refused = (answer.status or 0) >= 300
            if refused:
                yield SeenFailure(raw.call, f"{answer.status} {answer.refusal}")
            failed = refused or answer.failed or raw.text == "dropped"
            self._at_rest[raw.server, name] = "paused" if raw.text == "left" else "error" if failed else "finished"
        if raw.kind in ("followed", "opened", "closed"):
            at_rest = WAITING if name in self.waiting else self._at_rest.get((raw.server, name), "idle")
            yield SeenStatus(name, "running" if answers else at_rest)
