"""A stream that is resumed after its last frame gives the rest, and nothing twice."""

from lab.history.facts import TEXT_CHARS, Frame, Socket
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import disturbance
from lab.oracles.streams.sequence import compare


def judge(history: History) -> Judgement:
    judgement = Judgement()
    chains: dict[str, list[list[Socket]]] = {}
    for socket in (each for each in history.sockets if each.resumes_by == "last-id"):
        own = chains.setdefault(socket.observer, [])
        if not (socket.last_id and own):
            own.append([])
        own[-1].append(socket)
    for chain in (chain for own in chains.values() for chain in own):
        _check(history, chain, judgement)
    return judgement


def _check(history: History, chain: list[Socket], judgement: Judgement) -> None:
    """Flag a repeat or a gap in the text of one connection and those that resumed it."""
    first, last = chain[0], chain[-1]
    frames = [frame for socket in chain for frame in history.frames_of(socket)]
    cause = disturbance(history, first.conversation, first.seq, last.end_seq or frames[-1].seq if frames else first.seq)
    judgement.exercised |= len(chain) > 1 and bool(history.frames_of(last))

    def flag(code: str, what: str, proof: Frame) -> None:
        judgement.flag(code, f"Observer {first.observer!r} {what}.", *chain, cause.fact, proof, after=cause.kind)

    pieces = [frame for frame in frames if frame.kind == "delta"]
    named = [frame for frame in pieces if frame.frame_id]
    if repeats := compare((), (frame.frame_id for frame in named)).repeats:
        flag("duplicated", f"got the frame with {quoted(named[repeats[0]].text)} twice", named[repeats[0]])
        return
    requests = history.requests_of(first.conversation)
    for item in dict.fromkeys(frame.item for frame in pieces):
        deltas = [frame for frame in pieces if frame.item == item]
        text = "".join(each.text for each in deltas)
        sources = [each for each in requests if each.seq < deltas[0].seq and each.text.startswith(text)]
        is_over = last.ending == "closed" and not cause.fact
        if any(len(each.text) > TEXT_CHARS for each in requests):
            judgement.unjudged.append(f"an answer is too long to compare with what {first.observer!r} got")
        elif not sources or (is_over and all(each.finished and each.text != text for each in sources)):
            flag("gap", f"got {quoted(text)}, which lacks a part of the model's answer", deltas[-1])
