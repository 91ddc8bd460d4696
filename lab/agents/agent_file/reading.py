"""Works out each conversation's status, and how each turn ended, from the answers alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lab.agents.agent_file.answers import from_the_worker, kept_from, messages_in, pieces_of
from lab.agents.agent_file.model import Description
from lab.agents.agent_file.protocols import PROTOCOLS
from lab.agents.agent_file.protocols.client import events_in
from lab.agents.decoder import Decoder, Raw, Seen, SeenEnding, SeenStatus
from lab.history.kinds import WAITING, CallEnding, Op, StatusName

_AT_REST: dict[CallEnding, StatusName] = {
    "finished": "finished",
    "cancelled": "paused",
    "failed": "error",
    "cut": "error",
}


@dataclass
class Turn:
    op: Op
    status: int | None = None
    lines: list[str] = field(default_factory=list)
    closed_at: int = 0
    ending: CallEnding | None = None
    is_over: bool = False  # it was cancelled, or its server has gone, so its end changes no status


@dataclass
class Known:
    """What is known of one conversation."""

    turns: dict[int, Turn] = field(default_factory=dict)  # by call
    at_rest: StatusName = "idle"
    is_asking: bool = False
    has_new_question: bool = False
    kept: dict[str, object] = field(default_factory=dict)

    @property
    def status(self) -> StatusName:
        if any(not (turn.closed_at or turn.is_over) for turn in self.turns.values()):
            return "running"
        return WAITING if self.is_asking else self.at_rest


class Turns(Decoder):
    def __init__(self, description: Description) -> None:
        self._description = description
        self.conversations: dict[str, Known] = defaultdict(Known)

    def read(self, raw: Raw) -> Iterable[Seen]:
        if raw.kind == "started":
            for each in self.conversations.values():
                each.at_rest = "idle"
                for earlier in each.turns.values():
                    earlier.is_over = True
            return
        known = self.conversations[raw.conversation]
        turn = known.turns.get(raw.call)
        if raw.kind == "opened" and raw.op:
            known.turns[raw.call], known.has_new_question = Turn(raw.op), False
        elif raw.kind == "head" and turn:
            turn.status = raw.status
        elif raw.kind == "line" and turn:
            turn.lines.append(raw.text)
        elif raw.kind == "closed" and turn:
            yield self._close(raw, known, turn)
        elif raw.kind == "accepted" and not turn and raw.op and raw.op in self._description.operations:
            yield from self._take_answer(raw, known, raw.op)
        if raw.kind not in ("head", "line") and raw.conversation:
            yield SeenStatus(raw.conversation, known.status)

    def _close(self, raw: Raw, known: Known, turn: Turn) -> SeenEnding:
        body, error = self._unwrapped("\n".join(turn.lines))
        ending, words = self._ending(raw.text, turn, body, error)
        messages, turn.closed_at, turn.ending = messages_in(body), raw.record, ending
        if ending != "refused":
            known.kept |= kept_from(messages, self._description.operations[turn.op].keep)
        if ending == "waiting":
            known.is_asking = known.has_new_question = True
        elif ending != "refused":
            # A message that fails, or an attempt to resume, leaves a question open.
            known.is_asking &= turn.op == "run" or (turn.op == "send" and ending != "finished")
            known.at_rest = known.at_rest if turn.is_over else _AT_REST[ending]
        status = turn.status if self._description.start else None
        return SeenEnding(raw.call, ending, status, " ".join(words.split()), pieces_of(messages))

    def _ending(self, how: str, turn: Turn, body: str, error: str | None) -> tuple[CallEnding, str]:
        """Return how a turn ended, and the agent's words if it did not end well."""
        if 300 <= (turn.status or 0) < 500:
            return "refused", body
        if how == "left" or (turn.is_over and how == "ended"):
            return "cancelled", ""
        if how == "dropped" or error is None:
            return "cut", "its answer broke off"
        if self._description.protocol and (turn.status or 0) < 300:
            return PROTOCOLS[self._description.protocol].ending(events_in(body))
        if failure := _found(self._description.failed, body):
            return "failed", body[body.rfind("\n", 0, failure.start()) + 1 :]
        if _found(self._description.waiting, f"{body}\n{error}") and (turn.status or 0) < 500:
            return "waiting", ""
        return ("failed", error or body) if error or (turn.status or 0) >= 500 else ("finished", "")

    def _take_answer(self, raw: Raw, known: Known, op: Op) -> Iterator[SeenEnding]:
        """Read the answer to an operation that is no turn."""
        messages = messages_in(self._unwrapped(raw.text)[0])
        known.kept |= kept_from(messages, self._description.operations[op].keep)
        if op == "history":
            yield SeenEnding(raw.call, "finished", pieces=pieces_of(messages))
        for call, turn in known.turns.items() if op == "interrupt" else ():
            if call < raw.call and not 0 < turn.closed_at < raw.call and not turn.is_over:
                turn.is_over, known.at_rest = True, "paused"
                if turn.closed_at:  # a moment before the interrupt was answered
                    yield SeenEnding(call, "cancelled")
                break  # the others were waiting behind it

    def _unwrapped(self, body: str) -> tuple[str, str | None]:
        return (body, "") if self._description.start else from_the_worker(body)


def _found(pattern: re.Pattern[str] | None, text: str) -> re.Match[str] | None:
    return pattern.search(text) if pattern else None
