"""Plays what is left of a roster. Where it is played is the business of a `Player`."""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lab.campaign.ledger import Ledger, cut_short
from lab.campaign.roster import Item
from lab.errors import Blocked, InputError
from lab.explore import sweep
from lab.runner.batch import Progress, Runner, Wanted
from lab.runner.job import Job
from lab.runner.judging import judge_run
from lab.verdicts.results import RunResult

_PASSES = 3  # a run whose worker was lost is made again


class Engine:
    def __init__(self, ledger: Ledger, progress: Progress, budget_s: float | None) -> None:
        self.ledger, self._progress = ledger, progress
        self._deadline = time.monotonic() + (budget_s or float("inf"))
        self._done: dict[str, str] = {}
        self.troubles: dict[str, str] = {}  # why an item, or a whole target, could not be played

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def play(self, player: "Player") -> None:
        self.ledger.recover()
        self._done = self.ledger.done()
        self._progress.plan(sum(1 for _ in self._left()))
        for target in self.ledger.header.targets:
            for kinds in (("corpus", "scenario", "control", "provider", "sweep"), ("swept", "explore")):
                self._expand_sweeps(target)
                for _ in range(_PASSES):
                    player(self, self._due(target, kinds))

    def _left(self) -> Iterator[Item]:
        for item in self.ledger.items():
            if not (item.id in self._done or item.id in self.troubles or item.target in self.troubles):
                yield item

    def _due(self, target: str, kinds: tuple[str, ...]) -> Iterator[Item]:
        for item in self._left():
            if self.out_of_time:
                return
            if item.target == target and item.kind in kinds:
                self.ledger.check_room()
                yield item

    def _expand_sweeps(self, target: str) -> None:
        for item in (each for each in self.ledger.items() if (each.kind, each.target) == ("sweep", target)):
            if item.id in self._done and not self.ledger.has_children(item):
                clean = judge_run(self.ledger.store.run(self._done[item.id]))
                try:
                    _, planned = sweep.plan(item.scenario(), clean, item.faults, item.points)
                except (Blocked, InputError) as error:
                    self.troubles[item.id] = str(error)
                    continue
                swept = [
                    Item(id=f"{item.id}.{n}", kind="swept", name=e.scenario.name, target=target, text=e.scenario.text)
                    for n, e in enumerate(planned, 1)
                ]
                self._progress.plan(len(swept))
                self.ledger.add_items(item.id, swept)

    def started(self, item: Item, run: str) -> None:
        self.ledger.note(item.id, run, done=False)
        self._progress.running(item.name)

    def finished(self, item: Item, result: RunResult) -> None:
        try:
            self.ledger.check_room()
        except Blocked:
            self.ledger.drop(result.id)
            raise
        if cut_short(result):
            self.ledger.drop(result.id)
        else:
            self.ledger.note(item.id, result.id, done=True)
            self._done[item.id] = result.id
            self._progress.finished(result)


Player = Callable[[Engine, Iterable[Item]], None]


def locally(runner: Runner) -> Player:
    def play(engine: Engine, items: Iterable[Item]) -> None:
        under_way: dict[str, Item] = {}
        asked: list[Item] = []

        def wanted() -> Iterator[Wanted]:
            for item in items:
                each, word = item.wanted(), item.target
                try:
                    runner.supplies.install(word)
                    word = item.id
                    for server in each.scenario.schedule.servers.values():
                        runner.supplies.install(server.target or item.target)
                except (Blocked, InputError) as error:
                    engine.troubles[word] = str(error)
                    continue
                asked[:] = [item]
                yield each

        def started(job: Job) -> None:
            under_way[Path(job.folder).name] = asked[0]
            engine.started(asked[0], Path(job.folder).name)

        runner.stream(wanted(), started, lambda result: engine.finished(under_way.pop(result.id), result))

    return play
