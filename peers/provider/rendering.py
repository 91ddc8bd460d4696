"""An answer as what goes on the wire, in order: chunks, and the holds and faults between them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from peers.provider.dialect import Dialect
from peers.provider.quirks import QUIRKS
from peers.provider.script import Chunk, Hold, StreamFault

Piece = Chunk | Hold | StreamFault

_ARGUMENT_CHARS = 7


def stream(writer: Dialect) -> Iterator[Piece]:
    """In every dialect, the reasoning, each part of the text and each call is one chunk."""
    answer = writer.answer
    wire = QUIRKS[answer.quirk].wire if answer.quirk else None
    for piece in _relayed(writer) if answer.relayed else _pieces(writer):
        if wire and isinstance(piece, Chunk):
            yield from wire(piece)
        else:
            yield piece


def _relayed(writer: Dialect) -> Iterator[Piece]:
    """The real provider's chunks stand for the parts of the text, one for one."""
    chunks = iter(writer.answer.relayed)
    for part in writer.answer.parts:
        if not isinstance(part, str):
            yield part
            continue
        for chunk in chunks:
            yield chunk
            if chunk.text:
                break
    yield from chunks


def _pieces(writer: Dialect) -> Iterator[Piece]:
    answer = writer.answer
    if answer.quirk == "empty-choices":
        yield Chunk(data=writer.aside("empty"))
    if answer.reasoning:
        yield Chunk(data=writer.reasoning(answer.reasoning))
    for number, part in enumerate(answer.parts):
        yield Chunk(data=writer.text(part), text=part) if isinstance(part, str) else part
        if answer.quirk == "usage-chunk" and not number:
            yield Chunk(data=writer.aside("usage"))
    if answer.quirk == "usage-chunk" and not answer.parts:
        yield Chunk(data=writer.aside("usage"))
    yield from _calls(writer)
    finish, *rest = writer.finish()
    yield Chunk(data=finish, finishes=True)
    yield from (Chunk(data=each) for each in rest)


def _calls(writer: Dialect) -> Iterator[Chunk]:
    answer = writer.answer
    if answer.quirk not in ("split-arguments", "interleaved-calls"):
        for index, call in enumerate(answer.calls):
            yield Chunk(data=writer.open_call(index, call) + writer.arguments(index, call.arguments), calls=(call,))
        return

    def piecemeal(index: int) -> Iterator[Chunk]:
        call = answer.calls[index]
        yield Chunk(data=writer.open_call(index, call))
        for start in range(0, len(call.arguments), _ARGUMENT_CHARS):
            chunk = Chunk(data=writer.arguments(index, call.arguments[start : start + _ARGUMENT_CHARS]))
            yield replace(chunk, calls=(call,)) if start + _ARGUMENT_CHARS >= len(call.arguments) else chunk

    calls = list(map(piecemeal, range(len(answer.calls))))
    for turn in zip_longest(*calls) if answer.quirk == "interleaved-calls" else calls:
        yield from filter(None, turn)
