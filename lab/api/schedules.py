"""Running a schedule from Python."""

import atexit
import io
import json
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from lab.errors import InputError
from lab.history.store import Store
from lab.report.terminal import print_run
from lab.runner.batch import Options, Runner, Silence, Wanted, check_queries
from lab.schedule import drafts
from lab.schedule.catalog import Scenario, select
from lab.schedule.parse import parse_schedule
from lab.targets.openhands.target import DEFAULT_RELEASE
from lab.verdicts.contracts import contracts
from lab.verdicts.results import RunResult

_lock = threading.Lock()
_runner: Runner | None = None


class Schedule:
    """A checked schedule, from the text of a file or from the same thing as dicts and lists."""

    def __init__(self, source: str | Mapping[str, Any], *, name: str = "schedule") -> None:
        try:
            text = source if isinstance(source, str) else json.dumps(dict(source), indent=1)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name}: {error}") from None
        schedule = parse_schedule(text, origin=name, contracts=contracts())
        if not isinstance(source, str):
            text = drafts.as_text(drafts.from_text(text))
            schedule = parse_schedule(text, origin=name, contracts=contracts())
        self._scenario = Scenario(name, text, schedule)
        check_queries(self._scenario)

    @property
    def name(self) -> str:
        return self._scenario.name

    @property
    def text(self) -> str:
        return self._scenario.text

    def __repr__(self) -> str:
        return f"<faultlab.Schedule {self.name}>"


_Source = Schedule | Mapping[str, Any] | str | os.PathLike[str]


def load(scenario: str | os.PathLike[str]) -> Schedule:
    """A shipped scenario by its name, or a file."""
    found = select([os.fspath(scenario)], contracts())
    if len(found) > 1:
        raise InputError(f"{scenario} holds {len(found)} scenarios; name one, such as {found[0].name}")
    return Schedule(found[0].text, name=found[0].name)


def run(
    schedule: _Source,
    *,
    target: str = DEFAULT_RELEASE,
    store: str | os.PathLike[str] = ".faultlab",
    stock: bool = False,
) -> RunResult:
    """Play it and judge it. The fork server stays for later calls, until the program ends."""
    global _runner
    if not isinstance(schedule, Schedule):
        schedule = Schedule(schedule) if isinstance(schedule, Mapping) else load(schedule)
    with _lock:
        if _runner is None:
            _runner = Runner(Options(store=Store(Path(store))), Silence())
            atexit.register(_runner.close)
        _runner.use_store(Store(Path(store)))
        try:
            return _runner.play(
                [Wanted(scenario=schedule._scenario, target=os.fspath(target), stock=stock)], trial=True
            )[0]
        except BaseException:  # its worker may be in mid-run
            _runner.close()
            _runner = None
            raise


def assert_passes(
    schedule: _Source,
    *,
    target: str = DEFAULT_RELEASE,
    store: str | os.PathLike[str] = ".faultlab",
    stock: bool = False,
    allow_known: bool = False,
) -> RunResult:
    """Raises AssertionError, with the story of the violation, if the run fails or is blocked."""
    __tracebackhide__ = True
    result = run(schedule, target=target, store=store, stock=stock)
    if result.fails(strict=not allow_known) or result.is_blocked:
        story = io.StringIO()
        print_run(
            Console(file=story, highlight=False, markup=False, emoji=False, soft_wrap=True, color_system=None), [result]
        )
        raise AssertionError(story.getvalue().rstrip())
    return result
