"""Loading a conversation replays all of it, in order, before the answer."""

from collections.abc import Iterator
from typing import NamedTuple

from lab.history.facts import TEXT_CHARS, Fact, Turn, Update
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.runs.turns import answers_in, is_alone, requests_in
from lab.oracles.shared.context import END, disturbance
from lab.oracles.streams.sequence import compare


class _Part(NamedTuple):
    """One thing that a replay owes of a turn."""

    turn: int
    kind: str  # message, answer or call
    text: str  # of a call, the name of its effect
    call_id: str | None = None


def judge(history: History) -> Judgement:
    """Judge each replay against the turns that had finished. The protocol acknowledges nothing before that."""
    judgement = Judgement()
    for replay in history.turns:
        finished = [each for each in history.turns_of(replay.conversation) if each.ending == "finished"]
        owed = [each for each in finished if each.ended_before(replay.seq) and is_alone(history, each)]
        if replay.kind == "replay" and replay.end_seq and owed:
            judgement.exercised = True
            _check(history, replay, owed, judgement)
    return judgement


def _check(history: History, replay: Turn, owed: list[Turn], judgement: Judgement) -> None:
    name = replay.conversation
    cause = disturbance(history, name, owed[-1].end_seq or 0, replay.seq, faults_first=True)

    def flag(code: str, what: str, proof: Fact | int, **more: str) -> None:
        message = f"Loading {name!r} {what}."
        judgement.flag(code, message, proof, cause.fact, replay, replay.end_seq, after=cause.kind, **more)

    if replay.ending == "error":
        flag("load-failed", f"failed: {quoted(replay.error)}", owed[-1])
        return
    until = min((e.seq for e in history.turns if e.conversation == name and e.seq > replay.seq), default=END)
    updates = [each for each in history.updates if each.conversation == name and replay.seq < each.seq < until]
    parts = [part for turn in owed for part in _parts(history, turn)]
    found = compare(parts, _replayed(parts, updates))
    part = next((each for each in parts if each in found.gaps or each in found.early), None)
    asked_again = any(replay.seq < each.seq < until for each in history.requests_of(name))
    if part and part in found.gaps:
        what = f"call that had the effect {part.text!r}" if part.call_id else f"{part.kind} {quoted(part.text)}"
        flag("incomplete", f"did not replay the {what}", part.turn, lacks=part.kind)
    elif part:
        flag("out-of-order", f"replayed the {part.kind} {quoted(part.text)} too early", part.turn)
    elif not asked_again and (late := next((each for each in updates if replay.ended_before(each.seq)), None)):
        flag("answered-early", "was answered before its replay was over", late)


def _parts(history: History, turn: Turn) -> Iterator[_Part]:
    """Yield a turn's message, its last answer and each call that had an effect, if the model answered at all."""
    if not (answered := [each for each in requests_in(history, turn) if each.finished and not each.fault]):
        return
    # A request that the agent makes for itself, such as for its memory, has an answer that nobody is shown.
    told = "".join(each.text for each in answers_in(history, turn))
    shown = [each for each in answered if each.text.strip() and each.text[: TEXT_CHARS // 2].strip() in told]
    yield _Part(turn.seq, "message", turn.text)
    yield _Part(turn.seq, "answer", (shown or answered)[-1].text)
    for effect in history.effects:
        if effect.conversation == turn.conversation and effect.call_id and turn.open_at(effect.seq):
            yield _Part(turn.seq, "call", effect.name, effect.call_id)


def _replayed(parts: list[_Part], updates: list[Update]) -> list[_Part]:
    """Return the parts that the updates hold, in the order of their texts. A call may come anywhere."""
    said = "".join(each.text for each in updates if each.kind in ("message", "answer"))
    calls, places, place = {None, *(each.call_id for each in updates)}, {}, 0
    for part in parts:
        wanted = "" if part.call_id else part.text[: TEXT_CHARS // 2].strip()
        if wanted in said and part.call_id in calls:
            places[part] = place = said.index(wanted, place if wanted in said[place:] else 0)
    return sorted(places, key=lambda part: places[part])
