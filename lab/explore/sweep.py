"""A run for each point that a scenario passes and each fault that applies there, or for one of those that are alike.

Such a run plays the scenario as far as the step during which the point came, has the fault land there, and resumes
the conversation. The scenario's later steps and its expectations are left out: after the fault they need not hold.
A pair of faults is the same again, with such a run in the place of the clean one.
"""

import math
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product, takewhile
from random import Random

from msgspec import Struct

from lab.agents.features import declared, lacking
from lab.agents.optional.storage import Leases
from lab.agents.registry import adapter, require
from lab.errors import Blocked, InputError
from lab.explore.scenarios import beginnings, fix_points, scenario_of
from lab.explore.states import likelihood, state_left
from lab.explore.vary import vary_behaviour, vary_texts
from lab.history.facts import Point
from lab.history.history import History
from lab.report.text import counted, duration
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule import drafts
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import Draft, StepDraft
from lab.schedule.model import Schedule
from lab.schedule.points import never_reached
from lab.verdicts.results import RunResult

_BARRIER, _SECOND_BARRIER = "swept", "swept-again"
_ONLY_WAIT = ("wait", "settle", "reach", "join", "expect")
_CALLS = ("interrupt", "pause", "message", "reject")
_REACH_WITHIN = "15s"
_LEASE_S = 2
_SLOWER = 2.5  # than the clean run
_TURNS = {"restart": 3}  # most known defects follow a crash


@dataclass(frozen=True)
class _Place:
    """A point, and what was going on when the clean run passed it."""

    point: Point
    history: History
    conversation: str
    steps_begun: int  # 0 while the conversations are being created

    @property
    def name(self) -> str:
        return self.point.moment or self.point.name

    @property
    def moves(self) -> bool:
        """Return whether another run may pass it at another moment, or not at all."""
        return self.point.racing or bool(re.fullmatch(r"(frame/[^/]+|webhook)/state(#\d+)?", self.point.name))

    def is_named_by(self, pattern: str) -> bool:
        """Return whether a pattern chooses this point. An event's name does not choose the writes named after it."""
        whole = pattern.replace("#1/", "/").removesuffix("#1")
        return _matches(self.point.name, pattern) or fnmatchcase(self.name, whole)

    @property
    def steady(self) -> bool:
        """Return whether one server is up, and nothing else is being done to it."""
        seq, history = self.point.seq, self.history
        lives = [life for life in history.servers if life.open_at(seq)]
        ending = any(each.kind in ("kill", "stop", "freeze") and each.open_at(seq) for each in history.faults)
        return len(lives) == 1 and (lives[0].ready_seq or seq) < seq and not ending

    @property
    def at(self) -> dict[str, str]:
        server = next(life.server for life in self.history.servers if life.open_at(self.point.seq))
        return {} if server == self.history.servers[0].server else {"server": server}

    def call(self, verb: str, value: str | None = None) -> list[StepDraft]:
        first = self.conversation == self.history.conversations[0].name
        return [{verb: value, **({} if first else {"conversation": self.conversation}), **self.at}]

    def once_created(self, verb: str, value: str | None = None) -> list[StepDraft]:
        return self.call(verb, value) if self.steps_begun else []

    @property
    def confirms(self) -> bool:
        return self.history.conversation(self.conversation).confirm == "always" or bool(
            self.history.calls_of(self.conversation, "confirm")
        )


def _reconnect(place: _Place) -> list[StepDraft]:
    sockets = [s for s in place.history.sockets if not s.own and s.conversation == place.conversation]
    names = [each.observer for each in sockets if each.open_at(place.point.seq)]
    if place.point.name.startswith("frame/"):
        names = [place.point.name.split("/")[1]]
    return [step for name in names[:1] for step in ({"cut": name}, {"connect": name, **place.at})]


def _takeover(place: _Place) -> list[StepDraft]:
    """Return the steps of a takeover, if one can happen. A server frozen inside a commit holds the lease's lock."""
    old = {life.server for life in place.history.servers}
    if (
        len(old) > 1
        or not place.history.can("leases")
        or not place.steps_begun
        or place.point.name.startswith("store/")
    ):
        return []
    return [
        {"freeze": None},
        {"start": "successor"},
        place.call("history")[0] | {"server": "successor"},
        {"thaw": None},
    ]


FAULTS: Mapping[str, Callable[[_Place], list[StepDraft]]] = {
    "restart": lambda place: [{"kill": None, **place.at}, {"start": None, **place.at}],
    "interrupt": lambda place: place.once_created("interrupt"),
    "pause": lambda place: place.once_created("pause"),
    "message": lambda place: place.once_created("send", "One more thing"),
    "reject": lambda place: place.once_created("reject") if place.confirms else [],
    "reconnect": _reconnect,
    "write": lambda place: [{"disk": "fail"}] if place.point.name.startswith("store/") else [],
    "takeover": _takeover,
}


class Cell(Struct, frozen=True):
    point: str
    fault: str
    verdict: str  # pass, fail, known, blocked, not-reached or not-run
    run: str | None = None
    same_as: str | None = None  # if it was left out, the point that is played in its place


class Pair(Struct, frozen=True):
    first: Cell
    second: Cell


@dataclass(frozen=True)
class Planned:
    point: str
    fault: str
    scenario: Scenario
    state: Hashable  # equal for the points at which this fault leaves the same state
    likelihood: int


class Sweep:
    """A trial of each fault at each point. `points` and `cells` hold what has been done, even if it is cut short."""

    def __init__(self, runner: Runner, scenario: Scenario, target: str, seed: int | None = None) -> None:
        self._runner, self._target, self._seed = runner, target, seed
        self._scenario = scenario if seed is None else _varied(scenario, seed)
        self._pairs: list[tuple[Planned, Planned]] = []  # each a first fault and a second
        self.points: list[str] = []
        self._planned: list[Planned] = []
        self._same_as: dict[str, str] = {}  # by the name of a schedule that is left out

    def play(
        self,
        faults: Collection[str],
        patterns: Sequence[str],
        *,
        every: bool = False,
        minutes: float | None = None,
        pairs: int = 0,
    ) -> None:
        """Play a clean run, the faults, and then the pairs. Points that are asked for by name are all played."""
        runner = self._runner
        [clean] = runner.play([Wanted(scenario=self._scenario, target=self._target, probe=True)])
        self.points, self._planned = plan(self._scenario, clean, faults, patterns, self._seed)
        self._same_as = stand_ins(self._planned)
        due = _likeliest_first(each for each in self._planned if each.scenario.name not in self._same_as)
        if every or patterns:
            due += [each for each in self._planned if each.scenario.name in self._same_as]
            self._same_as = {}
        expected_s = sum(_expected_s(clean, each.fault) for each in due) / runner.options.jobs
        runner.progress.say(_announcement(len(due), len(self._planned), expected_s, minutes), lasting=True)
        runner.progress.plan(len(due), minutes)
        deadline = time.monotonic() + 60 * minutes if minutes else math.inf
        in_time = takewhile(lambda _: time.monotonic() < deadline, due)
        runner.play(Wanted(scenario=each.scenario, target=self._target, probe=bool(pairs)) for each in in_time)
        if pairs:
            self._pairs = self._draw_pairs(faults, pairs)
            runner.progress.say(f"Sweeping: {counted(len(self._pairs), 'pair')} of faults", lasting=True)
            runner.progress.plan(len(self._pairs))
            in_time = takewhile(lambda _: time.monotonic() < deadline, (second for _, second in self._pairs))
            runner.play(Wanted(scenario=each.scenario, target=self._target) for each in in_time)

    def _draw_pairs(self, faults: Collection[str], most: int) -> list[tuple[Planned, Planned]]:
        """Draw a second fault for one played run after another, and go round again until there are enough."""
        rng, played = Random(f"{self._seed}/pairs"), self._played()
        firsts = [e for e in self._planned if e.scenario.name in played and not played[e.scenario.name].is_blocked]
        rng.shuffle(firsts)
        waiting = deque((first, _second_faults(first, played[first.scenario.name], faults, rng)) for first in firsts)
        drawn: list[tuple[Planned, Planned]] = []
        while waiting and len(drawn) < most:
            first, seconds = waiting.popleft()
            if second := next(seconds, None):
                drawn.append((first, second))
                waiting.append((first, seconds))
        if not drawn:
            raise Blocked("no run that was played has a point after its fault at which a second one applies")
        return drawn

    def _played(self) -> dict[str, RunResult]:
        return {each.scenario: each for each in reversed(self._runner.results)}

    def _cell(self, planned: Planned, played: Mapping[str, RunResult]) -> Cell:
        if run := played.get(planned.scenario.name):
            return Cell(planned.point, planned.fault, _verdict(run, planned.point), run.id)
        return Cell(planned.point, planned.fault, "not-run", same_as=self._same_as.get(planned.scenario.name))

    @property
    def cells(self) -> list[Cell]:
        played = self._played()
        return [self._cell(each, played) for each in self._planned]

    @property
    def pairs(self) -> list[Pair]:
        played = self._played()
        return [Pair(self._cell(first, played), self._cell(second, played)) for first, second in self._pairs]


def _varied(scenario: Scenario, seed: int) -> Scenario:
    """Return a scenario with other settings, calls and answers. What it expected need not hold for those."""
    draft = drafts.from_text(scenario.text)
    draft.pop("exercises", None)
    drafts.drop_steps(draft, "expect")
    vary_behaviour(draft, Random(f"{seed}/behaviour"), declared(adapter()))
    return scenario_of(f"{scenario.name} of seed {seed}", draft)


def _second_faults(first: Planned, run: RunResult, faults: Collection[str], rng: Random) -> Iterator[Planned]:
    """Yield schedules with one more fault, while the conversation is resumed after the first. None comes twice."""
    base = drafts.from_text(first.scenario.text)
    landed = next((n for n, step in enumerate(base["steps"], 1) if step.get("reach") == _BARRIER), None)
    if landed is None:  # the first came while the conversation was being created
        return
    places = [e for e in _places(history_of(run), first.scenario.schedule) if e.steps_begun > landed and not e.moves]
    # Most points are writes of bookkeeping. Drawing among the states gives the few that matter their share.
    alike: dict[Hashable, tuple[_Place, str]] = {}
    for place, fault in product(places, faults):
        if _applies(place, fault, at_frames=False):
            alike.setdefault((fault, state_left(place.history, place.point, fault)), (place, fault))
    for place, fault in rng.sample(list(alike.values()), len(alike)):
        name = f"{first.scenario.name}, then {fault} at {place.name}"
        if second := _planned(name, _swept(base, place, fault, _SECOND_BARRIER), place, fault):
            yield second


def stand_ins(planned: Iterable[Planned]) -> dict[str, str]:
    """Return, by the name of each schedule that can be left out, the point that is played in its place.

    That is the first of its set. Of a set of writes it is the last, where a call has the least time to land early.
    """
    alike: dict[Hashable, list[Planned]] = {}
    for each in planned:
        alike.setdefault((each.fault, each.state), []).append(each)
    found: dict[str, str] = {}
    for group in alike.values():
        chosen = group[-1] if all(each.point.startswith("store/") for each in group) else group[0]
        found |= {each.scenario.name: chosen.point for each in group if each is not chosen}
    return found


def _likeliest_first(planned: Iterable[Planned]) -> list[Planned]:
    """Order the runs so that the faults take turns, and a sweep cut short has tried each at its likeliest points."""
    turns: Counter[str] = Counter()
    ranked = []
    for each in sorted(planned, key=lambda each: -each.likelihood):
        turns[each.fault] += 1
        ranked.append((turns[each.fault] / _TURNS.get(each.fault, 1), each))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]


def _expected_s(clean: RunResult, fault: str) -> float:
    """Estimate a swept run's time. It also waits at its point, is resumed, and shares the machine with others."""
    return _SLOWER * clean.seconds + (_LEASE_S if fault == "takeover" else 0)


def _announcement(due: int, possible: int, expected_s: float, minutes: float | None) -> str:
    said = f"Sweeping: {counted(due, 'run')}, {duration(expected_s)}"
    if due < possible:
        said += f"; --all plays {possible:,}"
    if minutes and 60 * minutes < expected_s:
        said += f". It stops after {minutes:g} min, so the likeliest come first"
    return said


def plan(
    scenario: Scenario, clean: RunResult, faults: Collection[str], patterns: Sequence[str], seed: int | None = None
) -> tuple[list[str], list[Planned]]:
    """Return the chosen points of a clean run, and a schedule for each with each fault that applies.

    With a seed, each schedule has texts of its own.
    """
    if clean.is_blocked:
        raise Blocked(f"the scenario is blocked with no fault at all: {clean.reasons[0]}")
    places = _places(history_of(clean), scenario.schedule)
    for pattern in patterns:
        if not any(each.is_named_by(pattern) for each in places):
            passed = ", ".join(each.name for each in places[:200])
            raise InputError(f"{pattern!r} matches no point that the scenario passed: {passed}")
    chosen = [each for each in places if not patterns or any(map(each.is_named_by, patterns))]
    places = [each for each in chosen if not each.moves or each.name in patterns]
    base, planned = drafts.from_text(scenario.text), {}
    for place, fault in product(places, faults):
        if _applies(place, fault, at_frames=bool(patterns)):
            name, draft = f"{scenario.name} with {fault} at {place.name}", _swept(base, place, fault, _BARRIER)
            if seed is not None:
                vary_texts(draft, Random(f"{seed}/{fault}/{place.name}"))
            if each := _planned(name, draft, place, fault):
                planned[name] = each
    if not planned:
        raise Blocked("none of the chosen faults applies at the chosen points")
    return [each.name for each in places], list(planned.values())


def _applies(place: _Place, fault: str, *, at_frames: bool) -> bool:
    # A frame that is parked does not hold the server, so a fault of the server's would land wherever it had got to.
    behind = place.name.startswith("frame/") and not at_frames
    return place.steady and (fault == "reconnect" or not behind) and bool(FAULTS[fault](place))


def _planned(name: str, draft: Draft, place: _Place, fault: str) -> Planned | None:
    """Return a swept run, if the adapter can play it."""
    swept, at = scenario_of(name, draft), (place.history, place.point)
    if lacking(swept, adapter()):
        return None
    return Planned(place.name, fault, swept, state_left(*at, fault), likelihood(*at))


def _matches(point: str, pattern: str) -> bool:
    pattern = pattern.removesuffix("#1").rstrip("/")
    return any(fnmatchcase(point, pattern + tail) for tail in ("", "/*")) or f"{point}#1" == pattern


def _verdict(result: RunResult, point: str) -> str:
    missed = any(repr(barrier) in each for barrier in (_BARRIER, _SECOND_BARRIER) for each in result.blocked)
    if missed or never_reached(point) in result.blocked:
        return "not-reached"
    return "known" if result.verdict == "fail" and not result.fails(strict=False) else result.verdict


def _places(history: History, schedule: Schedule) -> list[_Place]:
    begun = beginnings(history, schedule)
    return [
        _Place(
            point, history, point.conversation or history.conversations[0].name, sum(seq < point.seq for seq in begun)
        )
        for point in history.points
        if not point.name.startswith("hold/")
    ]


def _swept(base: Draft, place: _Place, fault: str, barrier: str) -> Draft:
    draft, seq = deepcopy(base), place.point.seq
    draft.pop("exercises", None)
    is_second = barrier == _SECOND_BARRIER
    draft["about"] = (f"{base['about']} Then " if is_second else "") + f"{fault} at {place.name}."
    kept = draft["steps"][: place.steps_begun]
    if kept and drafts.verb_of(kept[-1]) in _ONLY_WAIT:
        kept.pop()
    draft["steps"] = kept
    drafts.drop_steps(draft, "expect")
    earlier = [point for point in place.history.points if point.seq < seq]
    passed = {name for point in earlier for name in (point.name, point.moment)}
    draft["when"] = [when for when in draft.get("when", ()) if {when["at"], when["at"].removesuffix("#1")} & passed]
    reached = {name for point in earlier for name in (point.barrier or "").split(", ")} | {_BARRIER}
    drafts.drop_holds(draft, {holder[key] for holder, key in drafts.holds(draft)} - reached)
    fix_points(draft, place.history)
    when = {"at": place.name, "do": FAULTS[fault](place)}
    draft["when"].append(when)
    if place.name.startswith("store/") and fault in _CALLS:
        _let_it_land_first(draft, when, place, f"{barrier}-call")
    if place.steps_begun:  # a barrier that is open from the start parks nothing, and still tells who has passed
        when["hold"] = barrier
        draft["steps"] = [{"release": barrier}, *draft["steps"], {"reach": barrier, "within": _REACH_WITHIN}]
    if fault == "takeover":
        [(name, server)] = list((draft.get("servers") or {"server": {}}).items())[:1]
        short = server | {"env": server.get("env", {}) | require(Leases, "a takeover").lease_environment(_LEASE_S)}
        draft["servers"] = {name: short, "successor": server}
    draft["steps"] += _resume(draft, place, {"server": "successor"} if fault == "takeover" else {})
    return draft


def _let_it_land_first(draft: Draft, when: StepDraft, place: _Place, call: str) -> None:
    """Hold the model's next answer until the call has landed: a server that is parked in a write takes no call."""
    earlier = (each for each in place.history.requests if each.seq < place.point.seq)
    number = sum((each.conversation, each.script) == (place.conversation, "") for each in earlier) + 1
    when["do"] = [when["do"][0] | {"background": call}, {"join": call}]
    draft["when"].append({"at": f"provider/{place.conversation}/{number}", "do": [{"join": call}], "optional": True})


def _resume(draft: Draft, place: _Place, at: dict[str, str]) -> list[StepDraft]:
    steps = drafts.all_steps(draft)
    held = {holder[key] for holder, key in drafts.holds(draft)} - {step.get("release") for step in draft["steps"]}
    broken = dict.fromkeys(step.get("cut") or step.get("degrade") or step.get("deafen") for step in steps)
    undo: list[StepDraft] = [{"release": name} for name in sorted(held)]
    undo += [{"heal": name} for name in broken if name in ("api", "provider")]
    if not place.steps_begun:
        undo += [{"create": name} for name, each in draft["conversations"].items() if not each.get("create")]
    verbs = ["settle", "run", "settle"] if place.steps_begun else []
    verbs += ("reject", "send") if place.confirms else ("send",)
    verbs = [verb for verb in verbs if verb == "settle" or place.history.can(verb)]
    return undo + [place.call(verb, "Carry on" if verb == "send" else None)[0] | at for verb in verbs]
