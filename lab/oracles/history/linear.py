"""Sends and history reads are linearizable as an append-only log of the messages that the lab sent."""

from collections import Counter
from collections.abc import Iterator

from lab.history.facts import Call, Read
from lab.history.history import History
from lab.history.operations import Operation
from lab.oracles.judgement import Judgement
from lab.oracles.linearizability import MODELS, check
from lab.oracles.shared.context import END, disturbance
from lab.oracles.shared.ownership import deposed

_CODES = {"unfilled": "invented"}


def judge(history: History) -> Judgement:
    judgement = Judgement()
    unfenced = any(not a.leases and b is not a and a.open_at(b.seq) for a in history.servers for b in history.servers)
    if not history.target.stores_on_ack:  # a send takes effect at no known time after its answer
        return judgement
    if unfenced:  # without leases, two servers promise nothing
        return judgement
    for conversation in history.conversations:
        _Log(history, conversation.name, judgement).check()
    return judgement


class _Log:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        self._calls = {call.seq: call for call in history.calls_of(conversation)}
        ends = [call.seq for call in history.calls_of(conversation, "delete") if call.outcome != "fail"]
        ends += [each.seq for each in history.faults if each.kind == "damage" and each.conversation == conversation]
        self._horizon = min(ends, default=END)  # from there on it is rightly another log
        sends = [call for call in history.calls_of(conversation, "send", "queue") if call.seq < self._horizon]
        # A text is a message's only name. Leaving one out of sends and reads alike cannot make a conflict.
        counts = Counter(call.text for call in sends)
        self._sends = [call for call in sends if counts[call.text] == 1]
        self._texts = {call.text for call in self._sends}

    def check(self) -> None:
        history, name = self._history, self._name
        sends = list(map(self._send, self._sends))
        pages: dict[bool, list[Operation]] = {True: [], False: []}
        for read in history.reads:
            if read.conversation != name or read.via != "rest":
                continue
            for page in self._pages(read):
                pages[bool(deposed(history, name, read.server, int(page.ended or 0)))].append(page)
        served = pages[False]
        self._judgement.exercised |= any(page.result for page in served)
        if not self._flag([*sends, *served]) and pages[True]:
            self._flag([*sends, *served, *pages[True]], "deposed-read")

    def _flag(self, operations: list[Operation], code: str | None = None) -> bool:
        if not (explain := check(operations, MODELS["log"])):
            return False
        conflict = explain()
        calls = [self._calls[each.number] for each in conflict.operations]
        cause = disturbance(self._history, self._name, calls[0].seq, max(call.end_seq or call.seq for call in calls))
        evidence = [seq for call in calls for seq in (call.seq, call.end_seq)]
        at = " One of the reads was served by a deposed owner." if code else ""
        message, after = f"In {self._name!r}, {conflict.reason}.{at}", None if code else cause.kind
        code = code or _CODES.get(conflict.code, conflict.code)
        self._judgement.flag(code, message, cause.fact, *evidence, after=after)
        return True

    def _send(self, call: Call) -> Operation:
        """Turn a send into an operation. One that a busy server saved, and did not run, is `ok` already."""
        known = call.outcome != "unknown" and call.ended_before(self._horizon)
        return Operation(
            number=call.seq,
            name="send",
            began=call.seq,
            ended=call.end_seq if known else None,
            outcome="unknown" if not known else "ok" if call.outcome == "ok" else "fail",
            value=call.text,
        )

    def _pages(self, read: Read) -> Iterator[Operation]:
        source = self._history.conversation(self._name).forked_from or ""
        offset = start = 0
        for seq, end in zip(read.pages, read.page_ends, strict=True):
            call = self._calls[seq]
            if not call.ended_before(self._horizon):
                return
            own = (each for each in read.ids[start:end] if not self._history.event(source, each))
            events = (self._history.event(self._name, each) for each in own)
            texts = tuple(e.text for e in events if e and e.kind == "user_message" and e.text in self._texts)
            more = not (read.complete and seq == read.pages[-1])
            yield Operation(
                number=seq, name="read", began=seq, ended=call.end_seq, result=texts, offset=offset, more=more
            )
            offset, start = offset + len(texts), end
