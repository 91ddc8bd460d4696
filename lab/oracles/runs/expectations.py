"""The schedule's own `expect` steps hold."""

import re
import zlib

from lab.history.history import History
from lab.oracles.judgement import Judgement

_MOST_CHARS = 40


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=bool(history.expectations))
    for each in history.expectations:
        if each.wanted != each.seen:
            message = f"Expected the {each.what} to be {each.wanted}, and it was {each.seen}."
            claim, _, subject = each.what.partition(" ")
            values = {"wanted": _word(each.wanted), "seen": _word(each.seen)}
            judgement.flag("unmet", message, each, claim=claim, of=_name(subject.removeprefix("of ")), **values)
    return judgement


def _word(value: str) -> str | None:
    """Return a count or a status. A longer value may hold fresh ids, which a signature must not."""
    return value if re.fullmatch(r"\d{1,6}|[a-z_]{1,30}", value) else None


def _name(subject: str) -> str | None:
    name = "-".join(re.findall(r"\w+", subject))
    if len(name) > _MOST_CHARS:
        return f"{name[: _MOST_CHARS - 9]}-{zlib.crc32(subject.encode(errors='replace')):08x}"
    return name or None
