"""Loading a conversation replays all of it, in order, before the answer."""

from lab.history.facts import TEXT_CHARS, Turn, Update
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.runs.turns import is_alone, requests_in
from lab.oracles.shared.context import END, disturbance


def judge(history: History) -> Judgement:
    """Only turns that finished are owed: the protocol acknowledges nothing before that."""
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

    def flag(code: str, what: str, proof: Turn | Update, **more: str) -> None:
        judgement.flag(
            code, f"Loading {name!r} {what}.", proof, cause.fact, replay, replay.end_seq, after=cause.kind, **more
        )

    if replay.ending == "error":
        flag("load-failed", f"failed: {quoted(replay.error)}", owed[-1])
        return
    until = min(
        (each.seq for each in history.turns if each.conversation == name and each.seq > replay.seq), default=END
    )
    updates = [each for each in history.updates if each.conversation == name and replay.seq < each.seq < until]
    said = "".join(each.text for each in updates if each.kind in ("message", "answer"))
    calls, place = {each.call_id for each in updates}, 0
    for turn in owed:
        answered = [each for each in requests_in(history, turn) if each.finished and not each.fault]
        if not answered:
            continue
        # A request that the agent makes for itself, such as for its memory, has an answer that nobody is shown.
        live = (each for each in history.updates if each.conversation == name and turn.open_at(each.seq))
        told = "".join(each.text for each in live if each.kind == "answer")
        shown = [each for each in answered if each.text.strip() and each.text[: TEXT_CHARS // 2].strip() in told]
        for kind, text in ("message", turn.text), ("answer", (shown or answered)[-1].text):
            wanted = text[: TEXT_CHARS // 2].strip()
            if wanted not in said:
                flag("incomplete", f"did not replay the {kind} {quoted(text)}", turn, lacks=kind)
                return
            if wanted not in said[place:]:
                flag("out-of-order", f"replayed the {kind} {quoted(text)} too early", turn)
                return
            place = said.index(wanted, place)
        ran = [
            each for each in history.effects if each.conversation == name and each.call_id and turn.open_at(each.seq)
        ]
        if lacking := next((each for each in ran if each.call_id not in calls), None):
            flag("incomplete", f"did not replay the call that had the effect {lacking.name!r}", turn, lacks="call")
            return
    asked_again = any(replay.seq < each.seq < until for each in history.requests_of(name))
    if not asked_again and (late := next((each for each in updates if replay.ended_before(each.seq)), None)):
        flag("answered-early", "was answered before its replay was over", late)
