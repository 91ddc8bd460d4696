"""A model, with the file beside it that says how each of its steps is played and who judges each property."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from lab.errors import InputError, unknown
from lab.history.text import read_text
from lab.schedule import drafts
from lab.schedule.catalog import SHIPPED
from lab.schedule.document import MAX_FILE_BYTES, Problem, parse_document
from lab.schedule.drafts import Draft
from lab.verdicts.contracts import contracts
from lab.verdicts.signatures import kind_of

_COUNT = re.compile(r"<([A-Z]\w*)>")


class _Piece(Struct, frozen=True, forbid_unknown_fields=True):
    """What one step adds to a schedule."""

    servers: dict[str, Any] = {}
    conversations: dict[str, Any] = {}
    replies: list[dict[str, Any]] = []  # further ones of the first conversation
    reply: dict[str, Any] = {}  # more of its last reply
    when: list[Any] = []
    steps: list[Any] = []


class _Playing(Struct, frozen=True, forbid_unknown_fields=True):
    properties: dict[str, str]  # each with the CONTRACT/CODE that shows it broken
    steps: dict[str, _Piece]


@dataclass(frozen=True)
class Model:
    name: str
    text: str
    playing: _Playing

    def draft(self, steps: Sequence[str]) -> Draft:
        """Turn a trace's steps into a schedule. `<Step>` in a text stands for how often that step has been taken."""
        draft: Draft = {"about": f"{', '.join(steps)}.", "servers": {}, "conversations": {}, "when": [], "steps": []}
        taken: Counter[str] = Counter()
        for step in steps:
            if step not in self.playing.steps:
                raise InputError(
                    f"{self.name}: nothing says how to play its {unknown('step', step, self.playing.steps)}"
                )
            taken[step] += 1
            piece = self.playing.steps[step]
            for key in ("servers", "conversations"):
                draft[key] |= _numbered(getattr(piece, key), taken)
            for key in ("when", "steps"):
                draft[key] += _numbered(getattr(piece, key), taken)
            if piece.replies or piece.reply:
                self._script(draft, step, _numbered(piece.replies, taken), _numbered(piece.reply, taken))
        return draft

    def _script(self, draft: Draft, step: str, new: list[dict[str, Any]], more: dict[str, Any]) -> None:
        """Add replies to the first conversation, and then keys to its last reply. A list goes on from the one there."""
        name = next(iter(draft["conversations"]), "main")
        spec = draft["conversations"][name] = draft["conversations"].get(name) or {}
        replies = spec["replies"] = [*spec.get("replies", ()), *new]
        if not replies:
            raise InputError(f"{self.name}: the step {step!r} adds to a reply, and no earlier step has begun one")
        for key, value in more.items():
            before = replies[-1].get(key)
            replies[-1][key] = before + value if isinstance(before, list) and isinstance(value, list) else value


def _numbered(value: Any, taken: Counter[str]) -> Any:
    if isinstance(value, dict):
        return {key: _numbered(each, taken) for key, each in value.items()}
    if isinstance(value, list):
        return [_numbered(each, taken) for each in value]
    if isinstance(value, str) and _COUNT.search(value):
        return _COUNT.sub(lambda match: str(taken[match[1]]), value)
    return value


def select_models(words: Sequence[str]) -> list[Model]:
    shipped = {path.stem: path for path in sorted((SHIPPED / "models").glob("*.als"))}
    for word in words:
        if word not in shipped and not word.lower().endswith(".als"):
            raise InputError(unknown("model", word, shipped))
    return [_load(word, shipped.get(word, Path(word))) for word in dict.fromkeys(words or shipped)]


def _load(name: str, file: Path) -> Model:
    text, beside = read_text(file, MAX_FILE_BYTES), file.with_suffix(".yaml")
    try:
        playing = msgspec.convert(drafts.plain(parse_document(read_text(beside, MAX_FILE_BYTES))), _Playing)
    except Problem as problem:
        raise InputError(f"{beside}:{problem.line}: {problem.cause}") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{beside}: {error}") from None
    codes = [f"{contract.id}/{code}" for contract in contracts().values() for code in contract.codes]
    for signature in playing.properties.values():
        if "/".join(kind_of(signature)) not in codes:
            raise InputError(f"{beside}: {unknown('CONTRACT/CODE', signature, codes)}")
    return Model(name, text, playing)
