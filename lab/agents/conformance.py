"""What can be checked of an adapter's `Reader` with no server: it answers for any text, and always the same."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from lab.agents.frames import read_frame
from lab.agents.protocol import Adapter
from lab.agents.seen import SeenAnswer, SeenFrame
from lab.plugins import blame, describe
from peers.sse import fields_of

_ODD_TEXTS = ("", "null", "0", '""', "[]", "[null]", "{}", '{"": {}}', "<html>Bad Gateway</html>", "\0\ufffd")


def reader_flaws(adapter: Adapter, answers: Iterable[str], frames: Iterable[tuple[str, str]]) -> list[str]:
    """It is given odd texts, and the server's real answers and frames, whole and cut short. A frame is its transport
    and its text."""
    reads: list[tuple[str, str, type, Callable[[], object]]] = []
    for text in dict.fromkeys([*_ODD_TEXTS, *(each for answer in answers for each in (answer, _half(answer)))]):
        reads += [
            ("read_answer", text, SeenAnswer, partial(adapter.read_answer, op, text)) for op in adapter.capabilities.ops
        ]
    for transport, text in dict.fromkeys(each for frame in frames for each in _damaged(*frame)):
        reads.append(("read_frame", text, SeenFrame, partial(read_frame, adapter, text, transport)))
    flaws: dict[str, str] = {}  # the first of each method
    for method, text, shape, read in reads:
        if method not in flaws and (flaw := _flaw(read, shape)):
            flaws[method] = f"given {text[:80]!r}, {method} {flaw}"
    return list(flaws.values())


def _half(text: str) -> str:
    return text[: len(text) // 2]


def _damaged(transport: str, text: str) -> Iterator[tuple[str, str]]:
    data = fields_of(text).get("data", "") if transport == "sse" else text
    for other in (data, _half(data), *_ODD_TEXTS):
        yield transport, text.replace(data, other) if data else text


def _flaw(read: Callable[[], object], shape: type) -> str | None:
    try:
        first, second = read(), read()
    except Exception as error:
        return f"must still return, and {blame(error) or describe(error)}"
    if not isinstance(first, shape):
        return f"must return a {shape.__name__}, and returned {first!r:.60}"
    return None if first == second else "gave two results; it must be pure, since a stored run is read again"
