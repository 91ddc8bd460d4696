"""Takes keys and tokens out of an incident's files: by shape, by name, and by the values in its settings."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

MASK = "<redacted>"

_NAME = r"(?:api[_-]?key|access[_-]?key|secret[_-]?key|private[_-]?key|token|secret|password|passwd|credentials?)"
_SECRET_FIELD = re.compile(rf"(?:{_NAME}|authorization|cookie|access_key_id)$", re.IGNORECASE)
_SECRET_HOLDERS = ("secrets", "secret_sources")
_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<![A-Za-z0-9_-])(?:(?:sk|pk|rk|tok|key|glpat|xox[a-z]|pypi)[-_](?=[\w-]*\d)[\w-]{12,}|sk-[\w-]{16,}"
    r"|(?:gh[pousr]|github_pat|hf|npm|gsk)_\w{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|gAAAAA[\w=-]{40,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
)
# A name that says "secret" in any of its parts, as DB_PASS and SECRET_KEY_BASE do.
_LABEL = rf"(?:{_NAME}|passphrase|(?<![a-z])(?:pass|pwd|pw|auth|dsn)|[_.-]key)(?![a-z])(?:[_.-][a-z0-9]{{1,30}}){{0,4}}"
_QUOTE = r"""\\{0,7}["']"""  # it may be escaped, in JSON inside JSON
# To its closing quote, or else to the end of the line. Without quotes, to the next space.
_VALUE = r"""(?:(?P<quote>\\{0,7}["'])(?:[^\n]*?(?<!\\)(?P=quote)[^\s,}\]"\\]*|[^\n]*)|\S+)"""
_AFTER_A_LEAD = [
    re.compile(rf"(?P<lead>{lead}){secret}", re.IGNORECASE)
    for lead, secret in (
        (rf"(?:authorization|cookie)(?:{_QUOTE})?[ \t]*[:=][ \t]*", r"[^\n]+"),
        (rf"<[\w:.-]{{0,60}}{_LABEL}(?: [^<>]{{0,200}})?>(?=[^<>]{{1,1000}}</)", r"[^<]+"),
        (r"://", r"""[^\s/"']{1,1000}(?=@)"""),
        (rf"{_LABEL}(?:{_QUOTE})?(?:[ \t]*(?:=>|:=|[=:])[ \t]*| is )", _VALUE),
        (rf"(?<![\w-])--[a-z-]{{0,30}}(?:{_NAME}|pass|user|cookie)[ =]+|\b(?:Bearer|Basic) +", _VALUE),
        (r"\bcurl\b[^\n]{0,1000}? -[a-z]{0,6}u *", _VALUE),
    )
]
_LABELLED_FIELD = re.compile(rf"{_LABEL}$", re.IGNORECASE)
_SHORTEST = 6


class Redactor:
    def __init__(self, documents: Iterable[object]) -> None:
        values = {value for each in documents for value in _secrets(each, held=False)}
        values = {each for each in values if len(each) >= _SHORTEST and each.strip("*")}
        self._known = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True)))) if values else None

    def text(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        text = self._known.sub(MASK, text) if self._known else text
        text = _SHAPES.sub(MASK, text)
        for pattern in _AFTER_A_LEAD:
            text = pattern.sub(rf"\g<lead>{MASK}", text)
        return text

    def json(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.json(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [self.json(each, name) for each in value]
        if not isinstance(value, str) or name in ("id", "kind", "timestamp") or name.endswith(("parent_id", "call_id")):
            return value
        return MASK if value and (_SECRET_FIELD.search(name) or _LABELLED_FIELD.search(name)) else self.text(value)


def _secrets(value: object, *, held: bool, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            if not (held and key in ("kind", "description")):
                yield from _secrets(each, held=held or key in _SECRET_HOLDERS, name=key)
    elif isinstance(value, list):
        for each in value:
            yield from _secrets(each, held=held, name=name)
    elif isinstance(value, str) and (held or _SECRET_FIELD.search(name)):
        yield value
