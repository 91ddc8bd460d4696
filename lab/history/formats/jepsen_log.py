"""Jepsen's log: `INFO  jepsen.util - PROCESS TYPE FUNCTION VALUE [ERROR]`, among whatever else was logged."""

import re
from collections.abc import Iterator

from lab.history.formats import edn
from lab.history.formats.entries import COMMENTS, NEMESIS, Entry, Malformed, Word

_LEVEL = r"(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b"
_RECORD = re.compile(rf"[\[\d:.,/TZ+{{}}\]GM\s-]*\[?{_LEVEL}")
_MESSAGE = re.compile(r"\bjepsen\.(?:util|print)(?:\s+-|:)?\s+(.*)")
# Both also match a damaged operation, which must be refused and not taken for a part of a message.
_OPERATION = re.compile(r"\d+\s+:(invoke|ok|fail|info)\b|\d+\t:|\d+\s+:\w+\s+:\w+\s")
_LABELLED_OPERATION = re.compile(r"-?\d+(\s+:|\s+(invoke|ok|fail|info)\b|\s*$)|\S+\s+:(invoke|ok|fail)\b")
_UNLABELLED = re.compile(
    r"[\w.$]+(Exception|Error|ExceptionInfo)\b|Caused by:|Exception in|at [\w.$/]+|\.\.\. \d+ |SLF4J:"
    r"|lein test|Testing |Ran \d+ |\d+ failures|FAIL in|Everything looks good|Analysis invalid|Errors occurred"
)


def entries(text: str) -> Iterator[Entry]:
    """A message of the log, an operation's error and what the nemesis says may all go on over more lines."""
    may_go_on = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff").strip()
        if not line or line.startswith(COMMENTS):
            continue
        if labelled := bool(_RECORD.match(line)):
            message = _MESSAGE.search(line)
            line = message[1] if message else ""
        if line.startswith(f":{NEMESIS}"):
            may_go_on = True
        elif (_LABELLED_OPERATION if labelled else _OPERATION).match(line):
            try:
                entry = _entry(number, line)
            except Malformed as error:
                raise Malformed(str(error), number) from None
            may_go_on = entry.error is not None
            yield entry
        elif labelled or may_go_on or _UNLABELLED.match(line):
            may_go_on = True
        else:
            raise Malformed(f"neither an operation nor a line of a log: {line[:60]!r}", number)


def _entry(number: int, text: str) -> Entry:
    found, error = edn.values(text, 4)  # the error may be any text
    if len(found) < 4 or not isinstance(found[0], int) or not all(_is_keyword(each) for each in found[1:3]):
        raise Malformed(f"expected PROCESS :TYPE :FUNCTION VALUE, found {text[:60]!r}")
    process, kind, name, value = found
    if error.startswith(";"):
        error = ""
    if error and kind.text == ":invoke":
        raise Malformed(f"an invocation has one value, found {text[:60]!r}")
    return Entry(number, process, kind.text[1:], name.text[1:], value, error=error or None)


def _is_keyword(value: object) -> bool:
    return isinstance(value, Word) and value.text.startswith(":")
