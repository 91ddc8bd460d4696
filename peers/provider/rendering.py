"""An answer as what goes on the wire, in order: chunks, and the holds and faults between them."""

from collections.abc import Iterator
from itertools import zip_longest

from msgspec import structs

from peers.provider import relaying
from peers.provider.dialect import Dialect, payload
from peers.provider.quirks import QUIRKS
from peers.provider.script import Chunk, Hold, StreamFault

Piece = Chunk | Hold | StreamFault


def stream(writer: Dialect) -> Iterator[Piece]:
    """In every dialect, the reasoning, each part of the text and each call is one chunk."""
    answer = writer.answer
    wire = QUIRKS[answer.quirk].wire if answer.quirk else None
    pieces = _pieces(writer)
    if not writer.prompt.sse:
        pieces = _as_array(pieces)
    if not wire:
        return pieces
    return (part for piece in pieces for part in (wire(piece) if isinstance(piece, Chunk) else [piece]))


def in_array(event: str, *, first: bool) -> str:
    return ("[" if first else ",\r\n") + payload(event) + "\n"


def _as_array(pieces: Iterator[Piece]) -> Iterator[Piece]:
    first = True
    for piece in pieces:
        if not isinstance(piece, Chunk):
            yield piece
        elif payload(piece.data):
            yield structs.replace(piece, data=in_array(piece.data, first=first))
            first = False
    yield Chunk(data="[]" if first else "]")


def _pieces(writer: Dialect) -> Iterator[Piece]:
    """A real provider's chunks of text stand for the parts of the text, one for one."""
    answer = writer.answer
    real = relaying.stream(writer) if answer.relayed else None
    if answer.quirk == "empty-choices":
        yield Chunk(data=writer.aside("empty"))
    if answer.reasoning and not real:
        yield Chunk(data=writer.reasoning(answer.reasoning))
    has_usage_chunk = answer.quirk == "usage-chunk"
    for number, part in enumerate(answer.parts):
        if not isinstance(part, str):
            yield part
        elif real:
            yield from _through_next_text(real)
        else:
            yield Chunk(writer.text(part), part)
        if has_usage_chunk and not number:
            yield Chunk(data=writer.aside("usage"))
    if has_usage_chunk and not answer.parts:
        yield Chunk(data=writer.aside("usage"))
    if real:
        yield from real
        return
    yield from _calls(writer)
    yield from answer.then
    finish, *rest = writer.finish()
    yield Chunk(data=finish, finishes=True)
    yield from (Chunk(data=each) for each in rest)


def _through_next_text(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    for chunk in chunks:
        yield chunk
        if chunk.text:
            return


def _calls(writer: Dialect) -> Iterator[Chunk]:
    answer = writer.answer
    if not writer.splits_arguments:
        for index, call in enumerate(answer.calls):
            yield Chunk(data=writer.open_call(index, call) + writer.arguments(index, call.arguments), calls=(call,))
        return

    def piecemeal(index: int) -> Iterator[Chunk]:
        call = answer.calls[index]
        yield Chunk(data=writer.open_call(index, call))
        *pieces, last = writer.pieces(call)
        yield from (Chunk(data=writer.arguments(index, piece)) for piece in pieces)
        yield Chunk(data=writer.arguments(index, last), calls=(call,))

    calls = list(map(piecemeal, range(len(answer.calls))))
    for turn in zip_longest(*calls) if answer.quirk == "interleaved-calls" else calls:
        yield from filter(None, turn)
