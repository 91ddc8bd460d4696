"""Jepsen's log: `INFO  jepsen.util - PROCESS TYPE FUNCTION VALUE [ERROR]`, among whatever else was logged."""

import re
from typing import Any

from lab.history.formats import edn
from lab.history.formats.entries import NEMESIS, Entry, Malformed, Word

_LEVEL = r"(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b"
_RECORD = re.compile(rf"[\[\d:.,/TZ+{{}}\]GM\s-]*\[?{_LEVEL}")
_MESSAGE = re.compile(r"\bjepsen\.(?:util|print)(?:\s+-|:)?\s+(.*)")
_OPERATION = re.compile(r"\d+\s+:(invoke|ok|fail|info)\b")
_UNLABELLED = re.compile(
    r"[\w.$]+(Exception|Error|ExceptionInfo)\b|Caused by:|Exception in|at [\w.$/]+|\.\.\. \d+ |SLF4J:"
    r"|lein test|Testing |Ran \d+ |\d+ failures|FAIL in|Everything looks good|Analysis invalid|Errors occurred"
)


class JepsenLog:
    """A line with no level may go on with a message of many lines. An operation has only one."""

    def __init__(self) -> None:
        self._in_message = False

    def read_line(self, number: int, text: str) -> Entry | None:
        if _RECORD.match(text):
            message = _MESSAGE.search(text)
            said = message[1] if message else ""
            self._in_message = not (_OPERATION.match(said) or said.startswith(f":{NEMESIS}"))
            if re.match(r"-?\d+(\s+:|\s+(invoke|ok|fail|info)\b|\s*$)|\S+\s+:(invoke|ok|fail)\b", said):
                return _entry(number, said)
        elif _OPERATION.match(text):  # as in history.txt
            self._in_message = False
            return _entry(number, text)
        elif not text.startswith(f":{NEMESIS}"):
            if not (self._in_message or _UNLABELLED.match(text)):
                raise Malformed(f"neither an operation nor a line of a log: {text[:60]!r}")
            self._in_message = True
        return None


def _entry(number: int, text: str) -> Entry | None:
    if text.startswith(f":{NEMESIS}"):
        return None
    columns = text.split("\t", 4)
    # The fifth column is an error, which may be any text.
    found: list[Any] = [*edn.values("\t".join(columns[:4])), columns[4]] if len(columns) == 5 else edn.values(text)
    if len(found) < 4 or not isinstance(found[0], int) or not all(_is_keyword(each) for each in found[1:3]):
        raise Malformed(f"expected PROCESS :TYPE :FUNCTION VALUE, found {text[:60]!r}")
    process, kind, name, value, *rest = found
    if rest and kind.text == ":invoke":
        raise Malformed(f"an invocation has one value, found {text[:60]!r}")
    return Entry(number, process, kind.text[1:], name.text[1:], value, error=rest[0] if rest else None)


def _is_keyword(value: object) -> bool:
    return isinstance(value, Word) and value.text.startswith(":")
