"""How each prompt departs from what its conversation's transcript says that it must hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lab.history.facts import TEXT_CHARS, Call, PromptMessage, Request, ToolCall
from lab.history.history import History
from lab.oracles.history.transcript import Entry, Kind, Transcript
from lab.oracles.shared.context import END
from lab.oracles.shared.messages import squeezed
from lab.oracles.shared.tools import changed_argument, effects_of, shown_results

# The lab does not know how much an agent lets a prompt hold. Past either of these, the oldest turns may not have fit.
_MANY_WORDS, _MANY_MESSAGES = 2000, 8
_BEGINNING_CHARS = 24
_SOMEWHERE = -1  # the place of an entry that is inside another text


@dataclass(frozen=True)
class Departure:
    how: Literal["forgotten", "trimmed", "altered", "reordered", "repeated", "left-behind"]
    entry: Entry
    request: Request
    other: Entry | None = None  # the later one that it follows


class _Prompt:
    def __init__(self, parts: list[PromptMessage]) -> None:
        self.parts = parts
        self.places: dict[tuple[Kind, str], list[int]] = defaultdict(list)
        for place, part in enumerate(parts):
            if part.result_of:
                self.places["result", part.result_of].append(place)
            else:
                self.places["message" if part.role == "user" else "answer", squeezed(part.text)].append(place)
            for call_id in part.calls:
                self.places["call", call_id].append(place)

    @cached_property
    def words(self) -> str:
        """All but the results, for an agent that joins messages or adds to them."""
        return "".join(squeezed(part.text) for part in self.parts if not part.result_of)

    def holds_inside(self, entry: Entry) -> bool:
        return squeezed(entry.text[:TEXT_CHARS])[: TEXT_CHARS // 2] in self.words

    def shown(self, entry: Entry, place: int) -> str | None:
        part = self.parts[place]
        if entry.kind == "result":
            return part.text
        return dict(zip(part.calls, part.arguments, strict=False)).get(entry.key)


class Departures:
    """Reads a transcript's prompts in order. `compared` says whether any of them had something to hold."""

    def __init__(self, history: History, transcript: Transcript) -> None:
        self._history, self._transcript = history, transcript
        self._entries: list[Entry] = []
        self._held: set[Entry] = set()  # by the prompt before
        self._said = Counter(squeezed(each.text) for each in history.requests)
        self._keys = Counter((each.kind, each.key) for each in transcript.entries)
        self._last_words = {each.seq for each in transcript.requests} - {call.request for call in history.tool_calls}
        self._carries_calls = history.can("history") or not history.can("answers")
        self._is_logged = history.can("storage") and any(each.event for each in transcript.entries)  # word for word
        self.compared = False

    def __iter__(self) -> Iterator[Departure]:
        transcript, earlier = self._transcript, None
        waiting = transcript.entries[::-1]
        for request in transcript.requests:
            while waiting and waiting[-1].fact.seq < request.seq:
                self._entries.append(entry := waiting.pop())
                if entry.said_in:
                    entry.saved_at = transcript.saved_at(entry, entry.said_in)
            found = list(self._in(request, earlier))
            yield from found if request.conversation == transcript.name else ()  # and not of a fork's source
            earlier = request

    def _in(self, request: Request, earlier: Request | None) -> Iterator[Departure]:
        prompt = _Prompt(self._history.prompt_of(request))
        due = self._due(request, earlier)
        places = self._places(prompt, request, due)
        began = self._transcript.run_began(request)
        self._carries_calls |= any(each.kind == "call" and each.saved_at < began for each in places)
        self.compared |= bool(due)
        yield from self._lacking(
            prompt, request, [each for each in self._entries if each in due and each not in places]
        )
        exact = sorted((each for each in places if places[each] != _SOMEWHERE), key=places.__getitem__)
        for entry in (each for each in exact if each.kind in ("call", "result")):
            shown = prompt.shown(entry, places[entry])
            if (entry in due or not entry.first_shown) and self._is_altered(entry, shown, request):
                yield Departure("altered", entry, request)
            entry.shown_as = shown
        for entry in (each for each in places if not each.first_shown):
            entry.first_shown = request
            entry.saved_at = entry.saved_at if entry.said_in else self._transcript.saved_at(entry, request)
        unique = [each for each in exact if self._keys[each.kind, each.key] == 1]
        yield from self._disorder(request, unique)
        for entry in unique:
            if entry.kind == "answer" and len(prompt.places["answer", entry.key]) > self._said[entry.key]:
                yield Departure("repeated", entry, request)
            if self._transcript.is_left_behind(entry, request):
                yield Departure("left-behind", entry, request)
        self._held = set(places)

    def _due(self, request: Request, earlier: Request | None) -> set[Entry]:
        """Return what was saved before its run began, and what that run has shown or been told since."""
        history, transcript = self._history, self._transcript
        if request.partial:
            return set()
        due = set()
        if history.can("own-history") or not history.can("answers"):  # or else the lab's own client is what remembers
            began = transcript.run_began(request)
            due = {each for each in self._entries if each.saved_at < began and self._outlasts_its_turn(each)}
        if history.target.stores_on_ack and request.conversation == transcript.name:
            due |= {each for each in self._entries if each.first_shown and each.event}
        if earlier and transcript.goes_on(earlier, request):
            due |= self._held | {each for each in self._entries if each.said_in is earlier}
        if request.tools:
            return due
        # With no tools on offer, calls and results may be put into words, and an answer may have been a call.
        words = {each for each in due if each.kind in ("message", "answer")}
        return {each for each in words if each.kind == "message" or each.event or not self._is_logged}

    def _outlasts_its_turn(self, entry: Entry) -> bool:
        """Return whether later turns must hold it. A chat app may keep only the messages and the last words."""
        return self._carries_calls or entry.kind == "message" or entry.fact.seq in self._last_words

    def _places(self, prompt: _Prompt, request: Request, due: set[Entry]) -> dict[Entry, int]:
        """Return where the prompt has each entry. Of several that say the same, those that are due come first."""
        found, left = {}, {key: list(places) for key, places in prompt.places.items()}
        quoted = set(request.quotes)
        for entry in sorted(self._entries, key=lambda each: (each in due, each.fact.seq), reverse=True):
            key = (entry.kind, entry.key)
            if left.get(key):
                found[entry] = left[key].pop(0 if entry.kind == "result" else -1)  # ACTION-RESULT-001 reports a second
            elif entry.kind in ("message", "answer") and key not in left and (entry in due or not entry.first_shown):
                is_elsewhere = entry.fact.seq in quoted and not self._has_beginning(prompt, entry)
                if is_elsewhere or prompt.holds_inside(entry):
                    found[entry] = _SOMEWHERE
        return found

    def _has_beginning(self, prompt: _Prompt, entry: Entry) -> bool:
        """Return whether a whole message of the prompt begins as an entry does, and is no other entry."""
        start = entry.key[:_BEGINNING_CHARS]
        return any(
            key.startswith(start) and len(prompt.parts[places[0]].text) <= TEXT_CHARS and (kind, key) not in self._keys
            for (kind, key), places in prompt.places.items()
            if kind == entry.kind and places
        )

    def _lacking(self, prompt: _Prompt, request: Request, absent: list[Entry]) -> Iterator[Departure]:
        lost = [each for each in absent if not (self._transcript.may_lack(each, request) or self._is_unheard(each))]
        gone = {each for each in absent if not self._transcript.is_left_behind(each, request)}  # one may come back
        if lost:
            first = min(lost, key=lambda each: each.kind in ("call", "result"))
            if self._are_oldest_turns(absent) and self._may_be_full(request):
                yield Departure("trimmed", first, request)
            else:
                is_altered = first.kind in ("message", "answer") and self._has_beginning(prompt, first)
                yield Departure("altered" if is_altered else "forgotten", first, request)
        self._entries = [each for each in self._entries if each not in gone]

    def _is_unheard(self, entry: Entry) -> bool:
        """Return whether it is a call whose effect the model was never told of, which EFFECT-ACCOUNTED-001 reports."""
        calls = self._history.calls_in(entry.said_in)
        effects = (effect for call in calls for effect in effects_of(self._history, call.call_id))
        return entry.kind != "answer" and not entry.first_shown and any(each.happened_seq for each in effects)

    def _are_oldest_turns(self, absent: list[Entry]) -> bool:
        """Return whether all that is left of what was said begins with a message, or is the middle of one run."""
        last, gone = max(each.fact.seq for each in absent), set(absent)
        kept = [each for each in self._entries if each not in gone and each in self._held]
        later = next((each for each in self._entries if each.fact.seq > last), None)
        is_one_run = all(each.kind != "message" and each.saved_at > last for each in absent) and not any(
            each.kind == "message" and each.fact.seq > absent[0].fact.seq for each in self._entries
        )
        older = [each for each in kept if each.fact.seq < last]
        if is_one_run:
            return all(each.kind == "message" or each.fact.seq < absent[0].fact.seq for each in older)
        return not older and (later is None or later.kind == "message")

    def _may_be_full(self, request: Request) -> bool:
        history = self._history
        if history.can("actors") and self._is_logged:  # such an agent says what it condenses
            return False
        earlier = [each for each in self._transcript.requests if each.seq <= request.seq]
        words = max(each.words for each in earlier) - earlier[0].words  # the first has all that the agent itself adds
        was_cut = any(len(call.text) > TEXT_CHARS for call in history.calls_of(request.conversation, "send"))
        is_long = was_cut or words > _MANY_WORDS or len(history.prompt_of(request)) >= _MANY_MESSAGES
        return is_long or any(each.overflow for each in earlier)

    def _is_altered(self, entry: Entry, shown: str | None, request: Request) -> bool:
        """Return whether a call is not shown as it was made, or a result as it was stored and shown before."""
        before = entry.shown_as
        if shown is None or shown == before or len(shown) > TEXT_CHARS or self._holds_a_secret(entry):
            return False
        if isinstance(entry.fact, ToolCall) and entry.kind == "call":
            return changed_argument(entry.fact.arguments, shown) is not None
        if before is not None:
            return squeezed(before) != squeezed(shown) and not self._may_be_full(request)
        stored = entry.event.text if entry.event and self._is_logged else ""
        parts = shown_results(self._history, request, entry.key)  # ACTION-RESULT-001 reports that there are several
        return len(stored) <= TEXT_CHARS and squeezed(stored) not in squeezed("".join(parts))

    def _holds_a_secret(self, entry: Entry) -> bool:
        """Return whether the agent may have masked a part of a call."""
        return entry.kind == "call" and any(each.planted == "action" for each in self._history.secrets)

    def _disorder(self, request: Request, shown: list[Entry]) -> Iterator[Departure]:
        """Yield the first entry that follows one which was said only after it had been stored."""
        latest: Entry | None = None
        latest_message: Entry | None = None
        for entry in shown:
            stored_by = entry.first_shown.seq if entry.first_shown else END
            if latest and min(stored_by, entry.saved_at + 1) <= latest.fact.seq:
                yield Departure("reordered", entry, request, latest)
                return
            if isinstance(entry.fact, Call) and self._history.target.stores_on_ack:
                if latest_message and entry.fact.outcome == "ok" and entry.fact.ended_before(latest_message.fact.seq):
                    yield Departure("reordered", entry, request, latest_message)
                    return
                latest_message = max(latest_message or entry, entry, key=lambda each: each.fact.seq)
            latest = max(latest or entry, entry, key=lambda each: each.fact.seq)
