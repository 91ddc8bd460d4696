"""The workspace witness: each time that a call's text turns up in its file, an effect has happened."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from witnesses.hooks import Record
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued
from witnesses.storage import file_text


@dataclass
class _Watched:
    path: Path
    issued: EffectIssued
    lines: str | None = None  # what an edit should add; None for the line with the effect's token
    seen: int = 0  # how often the file has held it, at most
    announced: bool = True  # the journal has `issued`

    def count(self) -> int:
        text = file_text(self.path) or ""
        if self.lines is None:
            return text.count(self.issued.token)
        return _framed(text).count(_framed(self.lines))


def _framed(text: str) -> str:
    """Give each line a newline of its own at both ends, so that only whole lines match, and neighbours do."""
    return "".join(f"\n{line}\n" for line in text.splitlines())


class WorkspaceWitness:
    """`performer` is as for the effect sink."""

    def __init__(self, performer: Callable[[EffectIssued], str], record: Record) -> None:
        self._performer, self._record = performer, record
        self._effects: list[_Watched] = []
        self._edits: list[_Watched] = []
        self._looking = False

    def watch(self, path: Path, issued: EffectIssued) -> None:
        self._record(issued)
        self._effects.append(_Watched(path, issued))

    def watch_edit(
        self,
        workspace: Path,
        paths: Iterable[Path],
        texts: Sequence[str],
        *,
        conversation: str,
        call_id: str,
        alone: bool,
    ) -> None:
        """Count it as an effect of a call, named after the file, when one of its texts is added to one of its files.

        A call that is not `alone` in its answer may have its text copied by another.
        """
        for path in paths:
            for lines in texts:
                token, name = secrets.token_hex(8), str(path.relative_to(workspace))
                issued = EffectIssued(token, name, f"/effect/{token}", conversation, call_id, not alone, via="file")
                self._edits.append(edit := _Watched(path, issued, lines, announced=False))
                edit.seen = edit.count()

    def forget_edits(self, workspace: Path) -> None:
        """Stop watching earlier calls, since the model's next one may rightly write the same text."""
        self.look()
        self._edits = [edit for edit in self._edits if not edit.path.is_relative_to(workspace)]

    def repeat(self, call_id: str, new_id: str) -> None:
        """From now on, credit the effect of a call to the call that repeats it."""
        for each in self._effects:
            if each.issued.call_id == call_id:
                each.issued = replace(each.issued, call_id=new_id, again=False, repeats=call_id)
                self._record(each.issued)

    def succeeded(self, call_id: str) -> bool:
        return any(each.issued.call_id == call_id and each.seen and not each.issued.fails for each in self._effects)

    def look(self) -> None:
        """Record what has been written. Nothing announces a write, so this is called before each other record."""
        if self._looking:
            return
        self._looking = True
        try:
            for each in (*self._effects, *self._edits):
                for _ in range(each.count() - each.seen):
                    self._happened(each)
        finally:
            self._looking = False

    def _happened(self, watched: _Watched) -> None:
        if not watched.announced:
            self._record(watched.issued)
        watched.seen, watched.announced = watched.seen + 1, True
        arrival = self._record(EffectArrived(watched.issued.token, self._performer(watched.issued)))
        self._record(EffectHappened(arrival))
        self._record(EffectEnded(arrival, hung_up=False))
