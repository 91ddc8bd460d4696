"""Tracebacks in a server's log."""

import re

_START = "Traceback (most recent call last)"
_RAISED = re.compile(r"[\w.]+(Error|Exception|Exceeded|Timeout)\b")
_MOST_LINES = 60


def last_traceback(log: str) -> str | None:
    """Python's own form, or the boxed one of Rich's logger, without its padding. Of a long one, the end."""
    start = log.rfind(_START)
    if start < 0:
        return None
    lines = []
    for line in log[start:].splitlines():
        lines.append(re.sub(r"\s{3,}", "  ", line.strip().strip("│╭╮╰╯─").strip()))
        if _RAISED.match(line.strip()):
            break
    kept = list(filter(None, lines))
    return "\n".join(kept if len(kept) <= _MOST_LINES else [kept[0], "...", *kept[-_MOST_LINES:]])
