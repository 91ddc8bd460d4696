"""Running a schedule from Python."""

import atexit
import io
import json
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from rich.console import Console

from lab import plugins
from lab.agents import registry
from lab.errors import InputError
from lab.history.store import Store
from lab.hosts.confining.containment import opened
from lab.report.page import write_pages
from lab.report.terminal import print_run
from lab.runner.batch import NoProgress, Options, Runner, Wanted, check_queries
from lab.schedule import drafts
from lab.schedule.catalog import Scenario, select_one
from lab.schedule.parse import parse_schedule
from lab.verdicts import contracts as manifests
from lab.verdicts.promises import promises_in
from lab.verdicts.results import RunResult

_Path = str | os.PathLike[str]
_Paths = _Path | Sequence[_Path]

_lock = threading.Lock()
_runner: Runner | None = None


def _listed(paths: _Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _using(adapter: _Path | None, contracts: _Paths) -> AbstractContextManager[None]:
    return plugins.using(plugins.chosen(None if adapter is None else os.fspath(adapter), _listed(contracts)))


class Schedule:
    """A checked schedule, from the text of a file or from the same thing as dicts and lists."""

    def __init__(self, source: str | Mapping[str, Any], *, name: str = "schedule", contracts: _Paths = ()) -> None:
        """`contracts` are the folders of any of your own that it `exercises`."""
        try:
            text = source if isinstance(source, str) else json.dumps(dict(source), indent=1)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name}: {error}") from None
        with _using(None, contracts):
            known = manifests.contracts()
        schedule = parse_schedule(text, origin=name, contracts=known)
        if not isinstance(source, str):
            text = drafts.as_text(drafts.from_text(text))
            schedule = parse_schedule(text, origin=name, contracts=known)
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


def load(scenario: _Path, *, contracts: _Paths = ()) -> Schedule:
    """A shipped scenario by its name, or a file."""
    with _using(None, contracts):
        found = select_one(os.fspath(scenario), manifests.contracts())
    return Schedule(found.text, name=found.name, contracts=contracts)


def run(
    schedule: _Source,
    *,
    target: str | None = None,
    store: _Path = ".faultlab",
    stock: bool = False,
    adapter: _Path | None = None,
    contracts: _Paths = (),
    allow: str | Sequence[str] = (),
    writable: _Paths = (),
    no_containment: bool = False,
) -> RunResult:
    """Play it and judge it. The fork server stays for later calls, until the program ends."""
    global _runner
    if isinstance(schedule, Mapping):
        schedule = Schedule(schedule, contracts=contracts)
    elif not isinstance(schedule, Schedule):
        schedule = load(schedule, contracts=contracts)
    asked = opened([allow] if isinstance(allow, str) else allow, _listed(writable))
    containment = None if no_containment else asked
    with _lock, _using(adapter, contracts):
        promises_in(registry.adapter().data)  # so that a bad plug-in is refused before anything runs
        if _runner and (_runner.plugins, _runner.options.containment) != (plugins.in_force(), containment):
            _runner.close()
            _runner = None
        if _runner is None:
            _runner = Runner(Options(store=Store(Path(store)), containment=containment), NoProgress())
            atexit.register(_runner.close)
        _runner.use_store(Store(Path(store)))
        spec = _runner.adapter.default_target if target is None else os.fspath(target)
        try:
            return _runner.play([Wanted(scenario=schedule._scenario, target=spec, stock=stock)], trial=True)[0]
        except BaseException:  # its worker may be in mid-run
            _runner.close()
            _runner = None
            raise


def assert_passes(
    schedule: _Source,
    *,
    target: str | None = None,
    store: _Path = ".faultlab",
    stock: bool = False,
    allow_known: bool = False,
    adapter: _Path | None = None,
    contracts: _Paths = (),
    allow: str | Sequence[str] = (),
    writable: _Paths = (),
    no_containment: bool = False,
) -> RunResult:
    """Raises AssertionError, with the story of the violation, if the run fails or is blocked."""
    __tracebackhide__ = True
    result = run(
        schedule,
        target=target,
        store=store,
        stock=stock,
        adapter=adapter,
        contracts=contracts,
        allow=allow,
        writable=writable,
        no_containment=no_containment,
    )
    if result.fails(strict=not allow_known) or result.is_blocked:
        with _using(adapter, contracts):
            write_pages([result])
            raise AssertionError(story_of(result))
    return result


def story_of(result: RunResult) -> str:
    story = io.StringIO()
    print_run(
        Console(file=story, highlight=False, markup=False, emoji=False, soft_wrap=True, color_system=None), [result]
    )
    return "\n".join([story.getvalue().rstrip(), *result.refused])
