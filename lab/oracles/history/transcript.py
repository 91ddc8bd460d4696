"""What has been said in a conversation, and from when on each prompt must hold it.

A prompt holds every earlier message, answer, call and result. Each reason to lack one covers only what it can explain.
"""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from lab.history.facts import Call, Event, Request, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS, WAITING
from lab.oracles.shared.branches import off_branch, path_to_root
from lab.oracles.shared.context import END, disturbance, last_status, lineage, provider_failed, unreadable_requests
from lab.oracles.shared.messages import squeezed
from lab.oracles.shared.models import is_a_tools_own
from lab.oracles.shared.rests import next_rest
from lab.oracles.shared.upsets import end_of, upsets

Kind = Literal["message", "answer", "call", "result"]


@dataclass(eq=False)
class Entry:
    kind: Kind
    fact: Call | Request | ToolCall
    key: str  # its text with no white space, or its call's id
    said_in: Request | None = None  # the request that the model answered with it, or with its call
    event: Event | None = None  # where the agent has stored it
    saved_at: int = END  # a run that begins after this record must show it
    first_shown: Request | None = None
    shown_as: str | None = None  # a call's arguments or a result's text, in the last prompt that held it

    @property
    def text(self) -> str:
        return self.fact.tool if isinstance(self.fact, ToolCall) else self.fact.text


class Transcript:
    """Of a conversation's main agent, or of the sub-agent that one call has set to work."""

    def __init__(self, history: History, conversation: str, delegation: str | None = None) -> None:
        self._history, self.name = history, conversation
        self._until, until = {}, END  # by conversation, where a fork of it stopped sharing what is said
        for name in lineage(history, conversation)[: 1 if delegation else None]:
            self._until[name], until = until, history.conversation(name).seq
        self._upsets = upsets(history, conversation, navigation=False)
        self._moves = [each for each in history.calls_for(conversation, "navigate") if not delegation]
        self._rests = [wait.seq for wait in history.waits_of(conversation, "settle") if wait.met]
        self._turns = [call for call in history.calls if call.is_turn and call.conversation in self._until]
        self._off_branch = {event.id for event in off_branch(history, conversation)}
        sends = [] if delegation else [each for each in history.calls if each.op in ("send", "queue")]
        self._sends = [each for each in sends if self._is_ours(each) and each.outcome != "fail" and each.text.strip()]
        asked = [each for each in history.requests if self._is_ours(each) and each.delegation == delegation]
        unread = unreadable_requests(history)
        asked = [each for each in asked if each.actor in ("agent", "subagent") and each.seq not in unread]
        self.requests = self._own(asked)
        self.entries = sorted([*self._messages(), *self._answers()], key=lambda entry: entry.fact.seq)
        if not delegation:
            self._find_events()

    def _is_ours(self, fact: Call | Request) -> bool:
        return fact.seq < self._until.get(fact.conversation or "", 0)

    def _own(self, asked: list[Request]) -> list[Request]:
        """Leave out the requests of those who share its provider: a tool, or a conversation that a route has made."""
        history = self._history
        made = [call for name in self._until for call in history.calls_of(name, "fork") if call.outcome != "fail"]
        made = made if len(made) > sum(each.forked_from in self._until for each in history.conversations) else []
        made += [call for call in history.calls_of(None, "create") if call.outcome != "fail"]
        made += [call for name in self._until for call in history.unknown_writes(name)]
        shared_from = min((call.seq for call in made), default=END)
        own: list[Request] = []
        awaited: set[str] = set()  # the calls during which a tool is asking
        for request in asked:
            prompt = history.prompt_of(request)
            if not awaited and is_a_tools_own(history, request):
                awaited = {call.call_id for call in history.calls_before(request)}
            elif any(each.result_of in awaited for each in prompt) or self._holds_the_last_message(request):
                awaited = set()
            if not awaited and (request.seq < shared_from or self._holds_the_last_message(request)):
                own.append(request)
        return own

    def _holds_the_last_message(self, request: Request) -> bool:
        last = next((send.text for send in reversed(self._sends) if send.seq < request.seq), None)
        said = (each.text for each in reversed(self._history.prompt_of(request)) if each.role == "user")
        return last == next(said, "")

    def _messages(self) -> list[Entry]:
        return [Entry("message", send, squeezed(send.text)) for send in self._sends]

    def _answers(self) -> list[Entry]:
        """Return what the model said, as far as it is sure to have got through as it was written."""
        history, entries = self._history, []
        issued = Counter(call.call_id for call in history.tool_calls)
        for request in filter(is_whole, self.requests):
            if request.text.strip() and not request.says_secret:  # which may be masked
                entries.append(Entry("answer", request, squeezed(request.text), request))
            for call in (each for each in history.calls_in(request) if issued[each.call_id] == 1):
                entries += [Entry("call", call, call.call_id, request), Entry("result", call, call.call_id, request)]
        return entries

    def _find_events(self) -> None:
        kinds: dict[str, Kind] = {"user_message": "message", "agent_message": "answer", "action": "call"}
        kinds |= dict.fromkeys(RESULT_KINDS, "result")
        stored: dict[tuple[Kind, str], list[Event]] = {}
        for event in (each for each in self._history.log(self.name) if each.kind in kinds):
            stored.setdefault((kinds[event.kind], event.call_id or squeezed(event.text)), []).append(event)
        first_calls: dict[int, Entry] = {}
        for entry in (each for each in self.entries if each.kind == "call" and each.said_in):
            first_calls.setdefault(entry.said_in.seq if entry.said_in else 0, entry)
        for entry in self.entries:
            if not (entry.kind == "answer" and entry.fact.seq in first_calls) and stored.get((entry.kind, entry.key)):
                entry.event = stored[entry.kind, entry.key].pop(0)
        for entry in (each for each in self.entries if each.kind == "answer" and each.fact.seq in first_calls):
            entry.event = first_calls[entry.fact.seq].event  # words that come with calls are stored with the first

    def run_began(self, request: Request) -> int:
        """Return a record before which the run that makes a request cannot have read the conversation."""
        if self._turns:  # a turn that overlaps another may have read it before the other wrote to it
            return min((turn.seq for turn in self._turns if turn.open_at(request.seq)), default=0)
        rested = self._rests[: bisect_right(self._rests, request.seq)]
        return max([self._history.conversation(request.conversation).seq, *rested[-1:]]) + 1

    def saved_at(self, entry: Entry, request: Request) -> int:
        """Return where the agent has told its user that an entry is kept. It was said, or first shown, in `request`."""
        history, name = self._history, request.conversation
        if self._turns:
            turns = [each for each in self._turns if each.open_at(request.seq)]
            turn = entry.fact if isinstance(entry.fact, Call) else turns[0] if turns else None
            if not (turn and turn.outcome == "ok" and turn.open_at(request.seq)):
                return END
            cancels = (each for each in history.calls_of(name, "interrupt") if each.outcome != "fail")
            is_alone = not any(each is not turn and each.overlaps(turn.seq, end_of(turn)) for each in self._turns)
            is_done = is_alone and turn.ending == "finished" and not any(turn.open_at(each.seq) for each in cancels)
            return end_of(turn) if entry.kind == "message" or is_done else END
        rest = next_rest(history, name, request.seq)
        if not rest or rest.seq > self._until[name] or last_status(history, name, rest.seq) != "finished":
            return END
        return rest.seq if self._is_one_run(request, rest.seq) else END

    def _is_one_run(self, request: Request, until: int) -> bool:
        """Return whether no second run can have begun beside that of a request. It may have needed an approval."""
        history, began = self._history, self.run_began(request)
        asked = [call for call in history.starters(request.conversation) if began <= call.seq < until]
        approvals = [call for call in asked if call.op == "approve" and call.seq > request.seq]
        return history.target.stores_on_ack or len(asked) - bool(approvals) <= 1

    def goes_on(self, earlier: Request, request: Request) -> bool:
        """Return whether a request is the next step of the run that made the one before it."""
        history, name = self._history, request.conversation
        if not history.calls:  # the lab is only the provider, and cannot tell one chat from the next
            return False
        if earlier.conversation != name or not earlier.ended_before(request.seq + 1) or not is_whole(earlier):
            return False
        rests = self._rests[bisect_right(self._rests, earlier.seq) : bisect_right(self._rests, request.seq)]
        return (
            bool(history.calls_before(request) or history.target.stores_on_ack)
            and self._is_one_run(earlier, request.seq)
            and all(last_status(history, name, rest) == WAITING for rest in rests)
            and not disturbance(history, name, self.run_began(earlier), request.seq).fact
            and sum(life.overlaps(earlier.seq, request.seq) for life in history.servers) <= 1
        )

    def is_left_behind(self, entry: Entry, request: Request) -> bool:
        """Return whether the user has moved to a branch that an entry is not on."""
        moves = [move for move in self._moves if entry.fact.seq < move.seq < request.seq]
        if not (moves and entry.event and moves[-1].outcome == "ok" and moves[-1].ended_before(request.seq)):
            return False
        head = self._history.event(self.name, moves[-1].text)
        return not (head and entry.event.id in path_to_root(self._history, head))

    def may_lack(self, entry: Entry, request: Request) -> bool:
        """Return whether something explains that a prompt lacks an entry, or another contract reports it."""
        history, first = self._history, entry.fact.seq
        moves = [move for move in self._moves if first < move.seq < request.seq]
        lives = [life for life in history.servers if life.seq < request.seq and life.open_at(first)]
        calls = {call.call_id for call in history.calls_in(entry.said_in)}
        answered = {event.call_id for event in history.log(self.name) if event.kind in RESULT_KINDS}
        return (
            any(end_of(each) >= first and each.seq < request.seq for each in self._upsets)
            or self.is_left_behind(entry, request)
            or bool(moves and not (entry.event and moves[-1].outcome == "ok"))
            or self._is_condensed(entry, request)
            or len(lives) > 1  # of two owners at once, each knows only its own part
            or bool(entry.event and entry.event.id in self._off_branch and not moves)  # LOG-DURABLE-001
            or any(flaw.call_id in calls for flaw in history.prompt_flaws)  # ACTION-RESULT-001
            or (history.can("history") and entry.first_shown is None and not calls <= answered)  # likewise
        )

    def _is_condensed(self, entry: Entry, request: Request) -> bool:
        history = self._history
        summaries = [each for each in history.requests if self._is_ours(each) and each.actor == "summary"]
        summaries = [each for each in summaries if entry.fact.seq < each.seq < request.seq]
        reports = [each for each in history.condensations if each.conversation == self.name]
        if not (reports and entry.event):  # then nothing says how much a summary stands for
            return bool(summaries)
        # A report may reach the lab after the request that follows it.
        made = {squeezed(each.text) for each in summaries}
        return any(
            entry.event.id in each.forgotten and (each.seq < request.seq or squeezed(each.summary) in made)
            for each in reports
        )


def is_whole(request: Request) -> bool:
    return request.finished and not (provider_failed(request) or request.fault or request.quirk or request.hung_up)
