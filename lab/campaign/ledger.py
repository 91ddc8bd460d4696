"""A campaign's folder in the store: its roster, and an append-only record of what has begun and ended."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from lab.campaign.roster import Item
from lab.errors import Blocked, InputError, newer_format
from lab.history.room import TO_BEGIN, shortage
from lab.history.store import Store, fresh_id
from lab.history.text import encode_json, write_json
from lab.plugins import DEFAULT_ADAPTER
from lab.runner.judging import stored_result
from lab.verdicts.exceptions import KnownList
from lab.verdicts.results import RunResult, Skipped

T = TypeVar("T")

FORMAT = 1
_CUT_SHORT = (
    "the run was interrupted",
    "the run did not end",
    "the journal",
    "the lab itself failed (OSError",
    "the machine ran short",
)


class Header(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    about: str
    targets: tuple[str, ...]
    baseline: str | None
    stock: bool
    budget_s: float | None
    known: KnownList | None = None
    adapter: str = DEFAULT_ADAPTER
    own_contracts: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class _Line(Struct, frozen=True):
    item: str
    run: str
    done: bool


def read_json(path: Path, shape: type[T]) -> T:
    try:
        raw = msgspec.json.decode(path.read_bytes())
        if isinstance(raw, dict) and isinstance(newer := raw.get("format"), int) and newer > FORMAT:
            raise InputError(f"{path}: {newer_format(newer, FORMAT)}")
        return msgspec.convert(raw, shape)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None


def cut_short(result: RunResult) -> bool:
    """Return whether the lab, and not the server, ended a run. Such a run says nothing, and is made again."""
    return any(reason.startswith(_CUT_SHORT) for reason in result.blocked)


class Ledger:
    def __init__(self, store: Store, campaign_id: str) -> None:
        self.store, self.id, self.path = store, campaign_id, store.path / "campaigns" / campaign_id
        self.report = self.path / "report.json"
        self._progress = self.path / "progress.jsonl"

    @classmethod
    def all(cls, store: Store) -> list["Ledger"]:
        return [cls(store, each.parent.name) for each in sorted(store.path.glob("campaigns/*/campaign.json"))]

    @classmethod
    def create(cls, store: Store, header: Header, items: Iterable[Item]) -> "Ledger":
        """Write a new ledger. It exists only once its header does, which comes after the whole roster."""
        ledger = cls(store, fresh_id())
        ledger.path.mkdir(parents=True)
        ledger.add_items("", items)
        write_json(ledger.path / "campaign.json", header)
        return ledger

    @cached_property
    def header(self) -> Header:
        return read_json(self.path / "campaign.json", Header)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with (self.path / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"campaign {self.id} is being run by another command") from None
            yield

    def _roster(self, parent: str) -> Path:
        return self.path / (f"roster-{parent}.jsonl" if parent else "roster.jsonl")

    def add_items(self, parent: str, items: Iterable[Item]) -> None:
        partial = self._roster(parent).with_suffix(".partial")
        with partial.open("wb") as file:
            file.writelines(encode_json(item) + b"\n" for item in items)
        partial.rename(self._roster(parent))

    def has_children(self, item: Item) -> bool:
        return self._roster(item.id).exists()

    def items(self, parent: str = "") -> Iterator[Item]:
        """Yield the roster. A sweep's runs follow its clean run, once that has given them."""
        with self._roster(parent).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    item = msgspec.json.decode(line, type=Item)
                except ValueError as error:
                    raise InputError(f"{self._roster(parent)}:{number}: the roster is damaged ({error})") from None
                yield item
                if item.kind == "sweep" and self.has_children(item):
                    yield from self.items(item.id)

    def _lines(self) -> Iterator[_Line]:
        for line in self._progress.read_bytes().splitlines() if self._progress.exists() else ():
            with contextlib.suppress(ValueError):  # a killed lab's last line
                yield msgspec.json.decode(line, type=_Line)

    def done(self) -> dict[str, str]:
        """Return the run that counts for each item."""
        return {line.item: line.run for line in reversed(list(self._lines())) if line.done}

    def runs(self) -> set[str]:
        return {line.run for line in self._lines()}

    def note(self, item: str, run: str, *, done: bool) -> None:
        """Append a line of progress. It begins with its newline, so that a torn one cannot spoil the next."""
        with self._progress.open("ab", buffering=0) as file:
            file.write(b"\n" + encode_json(_Line(item, run, done)))
            if done:
                os.fdatasync(file.fileno())

    def recover(self) -> None:
        """Count each run that ended while nobody was listening, and drop those that never ended."""
        done = self.done()
        for line in self._lines():
            if done.get(line.item) != line.run:
                result = stored_result(self.store.run(line.run))
                if line.item not in done and result and not cut_short(result):
                    self.note(line.item, done.setdefault(line.item, line.run), done=True)
                else:
                    self.drop(line.run)

    def drop(self, run: str) -> None:
        shutil.rmtree(self.store.run(run).path, ignore_errors=True)

    def check_room(self) -> None:
        if lacking := shortage(self.path, TO_BEGIN):
            raise Blocked(f"{lacking}; make room, as with `faultlab prune`, and then use --resume")
