"""Jepsen's independent keys: every value is wrapped as [key value], which a file cannot tell from any other pair."""

from typing import Literal

from lab.history.formats.entries import READS, Entry, Malformed, Word, is_mapping

Choice = Literal["independent", "none"]

_AS_KEYS = "values were read as Jepsen's independent keys, [key value]; `--keys none` reads each pair as one value"
_AS_VALUES = "each pair was read as one value; if they are Jepsen's [key value], use `--keys independent`"


def read(entries: list[Entry], choice: Choice | None) -> tuple[list[Entry], list[str]]:
    """The entries with their keys, and a note if nobody chose and there was a choice."""
    if choice is not None:
        return [_unwrapped(each) for each in entries] if choice == "independent" else entries, []
    if not any(each.value is not None for each in entries) or not all(map(_may_be_wrapped, entries)):
        return entries, []
    if any(map(_surely_wrapped, entries)):
        return [_unwrapped(each) for each in entries], [_AS_KEYS]
    return entries, [_AS_VALUES]


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and not is_mapping(value)


def _may_be_wrapped(entry: Entry) -> bool:
    if entry.key is not None:
        return False
    if not _is_pair(entry.value):  # then it must be an entry whose value is of no use
        return entry.type != ("ok" if entry.name in READS else "invoke")
    return entry.name != "cas" or _is_pair(entry.value[1])


def _surely_wrapped(entry: Entry) -> bool:
    """A read is invoked with nothing but its key. And a register of pairs never holds what such a cas expects."""
    if entry.type != "invoke" or not _is_pair(entry.value):
        return False
    key, value = entry.value
    if entry.name in READS:
        return key is not None and value is None
    return entry.name == "cas" and isinstance(key, int | str | Word)


def _unwrapped(entry: Entry) -> Entry:
    if not _may_be_wrapped(entry):
        shape = "[key [expected new]]" if entry.name == "cas" else "[key value]"
        raise Malformed(f"with independent keys, a {entry.name} has {shape} and no 'key'", entry.line)
    if not _is_pair(entry.value):
        return entry
    return entry._replace(key=entry.value[0], value=entry.value[1])
