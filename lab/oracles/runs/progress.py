"""A run does not go round in circles for long.

A turn is one answer of the model with its results: tool calls, or a message and what the server itself said to it.
Its score is how much of it is new against the turns just before:
the share of its actions' character n-grams that they lack, or all of it if its results differ from each of
theirs, which is what leaves polling and paging alone. Clock times, timings, UUIDs and words that only
echo the action are no change.
"""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from lab.history.facts import Event
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from lab.oracles.judgement import Judgement, quoted

RULES = TOOL_TURNS, ALL_TURNS = ("novelty/1", "novelty/2")
"""Each names a way of scoring, with these numbers. Stored certificates cite them, so any change is a new rule."""

_GRAM, _MEMORY_TURNS, _WINDOW_TURNS, _WINDOWS, _THRESHOLD = 4, 8, 4, 3, 0.3
_MOST_SCORES = 100
_NOISE = re.compile(
    r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?|\b\d+\.\d+ ?m?s\b|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
)
_WORD = re.compile(r"[^\s:;,'\"`()\[\]]+")


@dataclass
class _Turn:
    actions: list[Event] = field(default_factory=list)
    results: list[Event] = field(default_factory=list)

    @property
    def gist(self) -> tuple[str | None, ...]:
        return tuple(each.gist or each.text for each in (*self.actions, *self.results))


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        log = history.log(conversation.name)
        judgement.exercised |= conversation.imported and any(each.kind in ("action", "agent_message") for each in log)
        judgement.exercised |= any(each.status == "stuck" for each in history.statuses_of(conversation.name))
        watched, found = conversation.stuck_detection and not conversation.imported, len(judgement.violations)
        for turns in _tool_turns(log):
            judgement.exercised |= len(turns) >= _WINDOW_TURNS
            _check(turns, judgement, TOOL_TURNS, watched=watched)
        if len(judgement.violations) > found:
            continue
        # A route that the lab does not know may have sent a message, or asked for the loop.
        known = not (conversation.imported or history.unknown_writes(conversation.name))
        known &= not history.calls_for(conversation.name, "goal", "start")
        sent = {call.text for call in history.calls if call.op in ("send", "queue")} if known else None
        for turns in _all_turns(log, sent):
            judgement.exercised |= len(turns) >= _WINDOW_TURNS
            _check(turns, judgement, ALL_TURNS, watched=watched and known)
    return judgement


def _tool_turns(log: Sequence[Event]) -> Iterator[list[_Turn]]:
    """Yield the turns from one message, the user's or the model's, to the next."""
    turns: list[_Turn] = []
    for event in log:
        if event.kind in ("user_message", "agent_message"):
            yield turns
            turns = []
        else:
            _add(turns, event)
    yield turns


def _all_turns(log: Sequence[Event], sent: Collection[str] | None) -> Iterator[list[_Turn]]:
    """Yield the turns from one message of the user's to the next. A message that was not `sent` is the server's."""
    turns: list[_Turn] = []
    for event in log:
        if event.kind == "user_message" and (sent is None or event.text in sent):
            yield turns
            turns = []
        elif event.kind == "agent_message":
            turns.append(_Turn([event]))
        elif turns and (event.kind == "user_message" or event.note == "prompt"):
            turns[-1].results.append(event)
        else:
            _add(turns, event)
    yield turns


def _add(turns: list[_Turn], event: Event) -> None:
    if event.kind == "action":
        if not turns or turns[-1].results or turns[-1].actions[0].kind != "action":
            turns.append(_Turn())
        turns[-1].actions.append(event)
    elif event.kind in RESULT_KINDS and turns:
        turns[-1].results.append(event)


def _grams(text: str) -> set[str]:
    padded = f"{' ' * _GRAM}{' '.join(text.lower().split())}{' ' * _GRAM}"
    return {padded[start : start + _GRAM] for start in range(len(padded) - _GRAM + 1)}


def novelty_of(log: Sequence[Event]) -> dict[int, list[float]]:
    """Return each turn's score under each rule, by its first event. An import that keeps no text stores these."""
    found: dict[int, list[float]] = {}
    for rule, runs in enumerate((_tool_turns(log), _all_turns(log, None))):
        for turns in runs:
            for turn, score in zip(turns, _scores(turns), strict=True):
                found.setdefault(turn.actions[0].seq, [1.0] * len(RULES))[rule] = score
    return found


def _scores(turns: Sequence[_Turn]) -> Iterator[float]:
    memory: deque[tuple[set[str], str]] = deque(maxlen=_MEMORY_TURNS)
    for turn in turns:
        asked = " ".join(each.text for each in turn.actions)
        echoes, words = set(_WORD.findall(asked)), _WORD.findall(_NOISE.sub("", " ".join(e.text for e in turn.results)))
        told = " ".join(word for word in words if word not in echoes or word.isdigit())
        action = _grams(asked)
        changed = all(told != earlier for _, earlier in memory)
        yield 1.0 if changed else len(action.difference(*(grams for grams, _ in memory))) / len(action)
        memory.append((action, told))


def _check(turns: Sequence[_Turn], judgement: Judgement, rule: str, *, watched: bool) -> None:
    span = _WINDOW_TURNS + _WINDOWS - 1
    if len(turns) <= span:
        return
    kept = [turn.actions[0].novelty for turn in turns]
    scores = [each[RULES.index(rule)] for each in kept] if all(kept) else list(_scores(turns))
    windows = [
        round(sum(scores[n : n + _WINDOW_TURNS]) / _WINDOW_TURNS, 4) for n in range(len(turns) - _WINDOW_TURNS + 1)
    ]
    low = "".join("x" if score < _THRESHOLD else " " for score in windows)
    if not (stretches := list(re.finditer("x" * _WINDOWS + "+", low))):
        return
    gists = [turn.gist for turn in turns]
    loop = next((n for n in range(len(turns) - span) if watched and len(set(gists[n : n + span + 1])) == 1), None)
    found = next((each for each in stretches if loop is not None and each.end() > loop), stretches[0])
    stale, sample = turns[found.start() : found.end() + _WINDOW_TURNS - 1], turns[found.end()].actions[0]
    first, last = stale[0].actions[0], stale[-1].actions[-1]
    code, message = "stagnant", f"For {len(stale)} turns the agent did almost nothing new, as in {quoted(sample.text)}."
    if loop is not None:
        code = "exact-loop"
        message = f"Stuck detection is on, and {quoted(sample.text)} went on for {len(stale)} turns."
    judgement.flag(code, message, first, sample, last)
    certificate = {
        "rule": rule,
        "gram": _GRAM,
        "memory_turns": _MEMORY_TURNS,
        "window_turns": _WINDOW_TURNS,
        "windows": _WINDOWS,
        "threshold": _THRESHOLD,
        "first_position": first.position,
        "scores": windows[found.start() : found.end()][:_MOST_SCORES],
    }
    judgement.violations[-1] = replace(judgement.violations[-1], certificate=certificate)
