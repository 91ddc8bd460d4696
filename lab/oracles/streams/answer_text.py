"""The answer to a turn has the model's words whole and once, and does not pass a part of them off as all."""

import re
from collections import defaultdict

from lab.history.facts import Call, Piece, Request
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, provider_failed
from lab.oracles.shared.messages import squeezed

_SAYS_CUT_OFF = re.compile(
    r"length|max.?(output.?)?tokens|truncat|incomplete|\Ainterrupted\Z|cut.(off|short)|filter", re.IGNORECASE
)


def judge(history: History) -> Judgement:
    judgement = Judgement()
    turns = [call for call in history.calls if call.is_turn]
    for turn in turns:
        others = (each for each in turns if each is not turn and each.conversation == turn.conversation)
        asked = [each for each in history.requests_of(turn.conversation or "") if turn.open_at(each.seq)]
        if not asked or any(each.overlaps(turn.seq, turn.end_seq or END) for each in others):
            continue
        pieces, last = [each for each in history.pieces if each.call == turn.seq], asked[-1]
        if last.fault == "truncate" or last.quirk in ("finish-length", "content-filter"):
            _check_cut_off(turn, last, pieces, judgement)
        elif turn.ending == "finished" and last.finished and not provider_failed(last):
            _check_whole(history, turn, last, pieces, judgement)
            for broken in (each for each in asked[:-1] if not each.finished and each.text.strip()):
                _check_apart(turn, broken, last, pieces, judgement)
    return judgement


def _check_cut_off(turn: Call, last: Request, pieces: list[Piece], judgement: Judgement) -> None:
    judgement.exercised = True
    own_words = (each.text.replace(last.text, "") for each in pieces if each.text not in last.text)
    if turn.ending == "finished" and not any(map(_SAYS_CUT_OFF.search, own_words)):
        message = f"The model's answer was cut off at {quoted(last.text)}, and the user got it as a finished one."
        judgement.flag("cut-off-called-finished", message, last, turn.end_seq)


def _channels(pieces: list[Piece]) -> list[list[Piece]]:
    found = defaultdict(list)
    for piece in pieces:
        found[piece.channel].append(piece)
    return list(found.values())


def _joined(channel: list[Piece], whole: str) -> str:
    """Return what a client makes of a channel. The whole, or a piece that repeats all so far, takes its place."""
    text = ""
    for piece in (each.text for each in channel):
        replaces = squeezed(piece) == whole or (text and piece.startswith(text) and piece != text)
        text = piece if replaces else text + piece
    return squeezed(text)


def _check_whole(history: History, turn: Call, last: Request, pieces: list[Piece], judgement: Judgement) -> None:
    parts = [squeezed(each.text) for each in history.chunks if each.request == last.seq and each.text.strip()]
    whole = "".join(parts)
    earlier = squeezed("".join(each.text for each in history.requests_of(last.conversation) if each.seq < last.seq))
    if len(parts) < 2 or any(whole.count(part) > 1 or part in earlier for part in parts):  # they could not be counted
        return
    texts = [(channel, _joined(channel, whole)) for channel in _channels(pieces)]
    texts = [(channel, text) for channel, text in texts if any(part in text for part in parts)]
    judgement.exercised |= bool(texts)
    has_it_whole = any(whole in text for _, text in texts)
    for channel, text in texts:
        if len(channel) == 1 and has_it_whole and text.count(whole) < 2:  # such as a title, beside the answer itself
            continue
        counts, got = [text.count(part) for part in parts], "".join(each.text for each in channel)
        said = f"The model said {quoted(last.text)}, and the user got {quoted(got)}"
        if 0 in counts or [text.index(part) for part in parts] != sorted(text.index(part) for part in parts):
            judgement.flag("gap", f"{said}: a piece is missing or out of place.", last, turn.end_seq)
        elif max(counts) > 1 and not (text.endswith(whole) and text.count(whole) == 2 == max(counts)):
            judgement.flag("repeat", f"{said}: a piece came twice.", last, turn.end_seq)


def _check_apart(turn: Call, broken: Request, last: Request, pieces: list[Piece], judgement: Judgement) -> None:
    """Flag a failed attempt's text that runs on into the next's. Any other event between them may tell of a retry."""
    seam = squeezed(broken.text) + squeezed(last.text)
    judgement.exercised = True
    for channel in _channels(pieces):
        run: list[Piece] = []
        for piece in channel:
            run = [*run, piece] if run and piece.message <= run[-1].message + 1 else [piece]
            if seam in squeezed("".join(each.text for each in run)):
                message = f"The model's first try broke off, and the user got {quoted(broken.text + last.text)} as one."
                judgement.flag("attempts-joined", message, broken, last, turn.end_seq)
                return
