"""One entry of a history file, in any of its forms, and how entries pair up into operations."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lab.errors import unknown
from lab.history.operations import Operation

_OUTCOMES: Mapping[str, Literal["ok", "fail", "unknown"]] = {
    "ok": "ok",
    "fail": "fail",
    "info": "unknown",
    "unknown": "unknown",
}
_TYPES = ("invoke", *_OUTCOMES)
READS = ("read", "get")
COMMENTS = (";", "# ", "//", "```", "\x1a")
NEMESIS = "nemesis"


class Malformed(Exception):
    """What is wrong with a line. `line` is set when it is not the one being read."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Word:
    """A keyword, a symbol, true or false: a value that equals no string and no number."""

    text: str

    def __repr__(self) -> str:
        return self.text


class Entry(NamedTuple):
    line: int
    process: Hashable
    type: str
    name: str
    value: Any = None
    key: Hashable = None
    error: Any = None
    offset: int | None = None
    more: bool | None = None


_MAP = Word("map")


def frozen_mapping(pairs: Iterable[tuple[Any, Any]]) -> tuple[Any, ...]:
    return (_MAP, *sorted(pairs, key=repr))


def is_mapping(value: object) -> bool:
    return isinstance(value, tuple) and value[:1] == (_MAP,)


def from_fields(line: int, fields: Mapping[str, Any]) -> Entry | None:
    """None for a line of the nemesis, which does nothing to the data."""
    process = fields.get("process")
    if process is None:
        raise Malformed("no 'process'; each entry needs 'process', 'type' and 'f'")
    if _name(process) == NEMESIS:
        return None
    kind, name = _name(fields.get("type")), _name(fields.get("f"))
    if not kind or not name:
        raise Malformed(
            f"{'f' if kind else 'type'!r} is missing or is not a name; each entry needs 'process', 'type' and 'f'"
        )
    offset, more = fields.get("offset"), fields.get("more")
    if offset is not None and not (isinstance(offset, int) and offset >= 0):
        raise Malformed(f"'offset' must be a whole number from 0, found {offset!r:.60}")
    if more is not None and more not in (Word("true"), Word("false")):
        raise Malformed(f"'more' must be true or false, found {more!r:.60}")
    said = (fields.get("value"), fields.get("key"), fields.get("error"))
    return Entry(line, process, kind, name, *said, offset, more and more.text == "true")


def _name(value: object) -> str | None:
    text = value.text if isinstance(value, Word) else value
    return text.removeprefix(":") if isinstance(text, str) else None


def pair_up(entries: Iterable[Entry], unit: str) -> list[Operation]:
    """An entry's number is its time, and an operation's number is that of the entry that invoked it."""
    operations: list[Operation] = []
    waiting: dict[Hashable, Entry] = {}
    for entry in entries:
        invoked = waiting.pop(entry.process, None)
        if entry.type not in _TYPES:
            raise Malformed(unknown("type", entry.type, _TYPES), entry.line)
        if entry.type == "invoke" and invoked:
            cause = f"process {entry.process!r:.60} invokes while its {invoked.name} of {unit} {invoked.line} is open"
            raise Malformed(cause, entry.line)
        if entry.type == "invoke":
            waiting[entry.process] = entry
        elif invoked is None:
            raise Malformed(f"process {entry.process!r:.60} ends an operation that it has not invoked", entry.line)
        else:
            operations.append(_operation(invoked, entry, unit))
    operations += (_operation(each, each._replace(type="unknown"), unit) for each in waiting.values())
    return operations


def _operation(invoked: Entry, ended: Entry, unit: str) -> Operation:
    outcome, reads = _OUTCOMES[ended.type], invoked.name in READS
    for field in ("name", "key", *(("value",) if outcome == "ok" and not reads else ())):
        began_with, ends_with = getattr(invoked, field), getattr(ended, field)
        if ends_with is not None and ends_with != began_with and not (reads and began_with is None):
            differs = f"whose {field} is {began_with!r:.60}, not {ends_with!r:.60}"
            raise Malformed(f"this ends the operation of {unit} {invoked.line}, {differs}", ended.line)
    result = ended.value if reads and outcome == "ok" else None
    if outcome == "fail":  # older logs have the error in the place of the value
        result = ended.error if ended.error is not None or ended.value == invoked.value else ended.value
    return Operation(
        number=invoked.line,
        name=invoked.name,
        began=invoked.line,
        ended=None if outcome == "unknown" else ended.line,
        outcome=outcome,
        value=None if reads else invoked.value,
        result=result,
        key=ended.key if invoked.key is None else invoked.key,
        process=invoked.process,
        offset=(invoked.offset if ended.offset is None else ended.offset) or 0,
        more=bool(ended.more),
    )
