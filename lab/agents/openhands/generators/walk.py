"""Writes schedules by walking the model of a conversation. The same seed gives the same schedules, in order.

A schedule parks a peer only while the model is sure which request comes next, so every barrier is reached. Once a step
has more than one outcome, the rest of the schedule works at rest. A call that waits for a parked tool goes in the
background, and is joined after the tool's release.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from faultlab import kinds, language
from lab.agents.openhands.generators.configure import configure
from lab.agents.openhands.oracles.lifecycle import State, after

_WEIGHTS = dict.fromkeys(language.OPERATIONS, 1.0) | {
    "send": 3.0,
    "restart": 2.0,
    "create": 0.4,
    "delete": 0.4,
    "takeover": 0.4,
    "stop": 0.6,
}
_ALSO_BY_SITUATION = {
    **{(status, "send"): 4.0 for status in ("idle", "finished", "paused", "error")},
    (kinds.WAITING, "approve"): 6.0,
    (kinds.WAITING, "reject"): 2.0,
    **{(place, "interrupt"): 2.0 for place in ("thinking", "streaming", "tool")},
}
_UNSEEN_BONUS = 12
_PASS_A_TOOL = ("run", "approve", "interrupt", "history", "reconnect", "restart", "takeover")
_FAILURES: tuple[dict[str, Any], ...] = (
    {"status": 500},
    {"status": 429},
    *({"text": ["I was about to ", {"fault": kind}]} for kind in ("abort", "error")),
)
_SECRET = {"TOKEN": "tok-5c1e9a7740b2d36f"}
_SHORT_LEASE = {"env": {"OH_LEASE_TTL_SECONDS": "2"}}


def schedules(seed: int) -> Iterator[language.Draft]:
    planned: Counter[language.Pair] = Counter()
    for number in count(1):
        draft = _Writer(random.Random(f"{seed}/{number}"), planned).write()
        configure(draft, random.Random(f"{seed}/{number}/configuration"))
        yield {"about": f"Schedule {number} of seed {seed}.", **draft}


@dataclass
class _Conversation:
    name: str
    spec: dict[str, Any]
    state: State
    sure: bool = True  # the model knows its state, and which reply is next
    pending: list[dict[str, Any]] = field(default_factory=list)  # the calls that wait for approval
    observer: str | None = None  # one that is connected
    needs_run: bool = False  # something has happened that only a further run would show the harm of


@dataclass
class _Parking:
    place: str  # thinking, streaming or tool
    barrier: str
    reply: dict[str, Any]


class _Writer:
    def __init__(self, rng: random.Random, planned: Counter[language.Pair]) -> None:
        self._rng, self._planned = rng, planned
        self._steps: list[dict[str, Any]] = []
        self._numbers: Counter[str] = Counter()
        self._parked: _Parking | None = None
        self._taken_over = False
        spec: dict[str, Any] = {"replies": []}
        options = (("confirm", "always", 0.4), ("terminal", "subprocess", 0.08), ("secrets", _SECRET, 0.12))
        for key, value, chance in (*options, ("llm", {"num_retries": 2}, 0.25)):
            if rng.random() < chance:
                spec[key] = value
        self._all = [_Conversation("main", spec, State(confirms="confirm" in spec))]
        self._it = self._all[0]

    def write(self) -> language.Draft:
        if self._rng.random() < 0.4:
            self._reconnect()
        for _ in range(self._rng.choice((3, 4, 5, 6, 7, 12))):
            if self._parked and self._rng.random() < 0.15:
                self._unpark()
            if not self._parked and not self._taken_over and self._rng.random() < 0.3:
                self._it = self._rng.choice(self._all)
            self._act(self._choose())
        self._unpark()
        for each in [self._it] if self._taken_over else self._all:
            self._it = each
            if self._it.needs_run and self._it.state.status != "missing":
                self._it.sure = False
                self._act(
                    "approve" if self._it.state.status == kinds.WAITING else self._rng.choice(("send", "send", "run"))
                )
        while self._steps[-1].keys() & {"settle"} and len(self._steps) > 1:  # the lab settles after the last step
            self._steps.pop()
        servers = {"servers": {"a": _SHORT_LEASE, "b": {}}} if self._taken_over else {}
        return {**servers, "conversations": {each.name: each.spec for each in self._all}, "steps": self._steps}

    def _fresh(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}-{self._numbers[stem]}"

    def _step(self, verb: str, value: object = None, **options: object) -> None:
        about_it = verb not in ("kill", "stop", "start", "freeze", "thaw", "release", "join", "cut", "create")
        where = {"conversation": self._it.name} if about_it and self._it.name != "main" else {}
        at = {"server": "b"} if self._taken_over and (about_it or verb == "create") and verb != "reach" else {}
        self._steps.append({verb: value, **where, **at, **options})

    @property
    def _situation(self) -> str:
        return self._parked.place if self._parked else self._it.state.status

    def _choose(self) -> str:
        situation, restarts = self._situation, self._numbers["restart"]
        barred = {"restart", "stop", "takeover", "create", "fork"} if self._taken_over else set()
        barred |= {"restart", "stop"} if restarts > 2 else set()
        barred |= {"takeover"} if restarts else set()  # each start would wait for the short lease
        barred |= {"create", "fork"} if len(self._all) > 2 else set()
        options = [op for op in language.OPERATIONS if language.applies(situation, op) and op not in barred]
        weights = [
            _WEIGHTS[op]
            * _ALSO_BY_SITUATION.get((situation, op), 1)
            * (1 if self._planned[situation, op] else _UNSEEN_BONUS)
            for op in options
        ]
        [op] = self._rng.choices(options, weights)
        self._planned[situation, op] += self._it.sure
        return op

    def _act(self, op: str) -> None:
        it, place = self._it, self._parked.place if self._parked else None
        waits = place == "tool" and op not in (*_PASS_A_TOOL, "create")
        options = {"background": self._fresh("call")} if waits else {}
        match op:
            case "reconnect":
                self._reconnect()
            case "restart" | "stop":
                self._restart("kill" if op == "restart" else "stop", options)
            case "takeover":
                self._take_over()
            case "create" | "fork":
                self._make(op, options)
            case "history":
                self._step(op, page_size=self._rng.choice((1, 2, 3, 10, 100)))
            case "confirm":
                it.state = replace(it.state, confirms=not it.state.confirms)
                self._step(op, "always" if it.state.confirms else "never", **options)
                self._numbers["policy"] += 1
            case _:
                self._step(op, self._fresh("message") if op in ("send", "queue") else None, **options)
                self._follow(op)
        if waits and op != "stop":
            it.sure = False
            self._unpark(join=options["background"])
        elif place and it.state.status != "running":
            self._unpark()
        elif not place and it.state.status == "running":
            self._run(may_park=True)
        elif (
            not place
            and op not in ("history", "reconnect", "create", "confirm", "delete")
            and self._situation != "missing"
        ):
            self._step("settle")

    def _follow(self, happening: str) -> None:
        it = self._it
        states = after(it.state, happening)
        it.sure &= bool(states) and not (self._parked and happening == "pause")
        it.needs_run |= happening in ("kill", "stop", "interrupt", "pause", "queue", "reject")
        if happening == "reject" or (happening == "interrupt" and self._parked):
            it.pending = []
        it.state = states[0] if states else it.state

    def _reconnect(self) -> None:
        it = self._it
        if it.observer:
            self._step(*self._rng.choice((("cut", it.observer), ("disconnect", it.observer))))
        name = it.observer = f"ui-{it.name}"
        self._step(
            "connect", name, **({} if self._numbers[name] else {"transport": self._rng.choice(("session", "legacy"))})
        )
        self._numbers[name] += 1

    def _restart(self, how: str, options: dict[str, str]) -> None:
        focus, in_tool = self._it, self._situation == "tool"
        self._numbers["restart"] += 1
        self._step(how, **options)
        if self._parked:
            self._step("release", self._parked.barrier)
        if options:
            self._step("join", options["background"])
        self._step("start")
        for each in self._all:
            self._it = each
            self._follow(how)
            self._it.observer = None
            self._it.sure &= not self._numbers["policy"]
        self._it, focus.sure = focus, focus.sure and not in_tool

    def _take_over(self) -> None:
        """Have a second server take over. Afterwards the new owner is used, and the old one perhaps once more."""
        it, rng = self._it, self._rng
        self._step("freeze", "a")
        self._step("start", "b")
        self._taken_over, it.sure, it.observer = True, False, None
        self._step(rng.choice(("history", "reject")))
        self._step("thaw", "a")
        self._follow("kill")
        self._unpark()
        if stale := rng.choice((None, "approve", "approve", "send", "history", "interrupt", "delete")):
            self._step(stale, self._fresh("message") if stale == "send" else None, server="a")
            if stale == "delete":
                it.state = State("missing")
            else:
                self._step("settle", server="a")

    def _make(self, op: str, options: dict[str, str]) -> None:
        if self._situation == "missing" and op == "create" and not self._it.name.startswith("copy"):
            self._step(op, self._it.name)
            self._it.state, self._it.sure, self._it.observer = State(), False, None
            return
        name = self._fresh("copy" if op == "fork" else "other")
        self._step(op, name, **options)
        spec = {"create": "later", "replies": []}
        made = _Conversation(name, spec, State(), sure=op == "create", needs_run=op == "fork")
        if self._situation == "missing" and op == "fork":  # it is declared, and never comes to be
            made.state = State("missing")
        self._all.append(made)

    def _unpark(self, join: str | None = None) -> None:
        if not (parked := self._parked):
            return
        self._parked = None
        if {"release": parked.barrier} not in self._steps:
            self._step("release", parked.barrier)
        if join:
            self._step("join", join)
        if self._it.state.status == "running" and parked.place != "tool":
            self._hear(parked.reply)
        self._run(may_park=False)

    def _run(self, *, may_park: bool) -> None:
        """Script the model's replies until the run rests or parks."""
        it, attempts_left = self._it, self._it.spec.get("llm", {}).get("num_retries", 1)
        for turn in count():
            if it.state.status != "running":
                break
            may_park &= it.sure
            if calls := it.pending:
                it.pending = []
                if may_park and self._rng.random() < self._appeal("tool"):
                    return self._park("tool", self._rng.choice(calls), self._rng.choice(("hold", "hold_before")), {})
            it.state = replace(it.state, unseen=False)
            reply = self._reply(turn)
            it.spec["replies"].append(reply)
            if reply in _FAILURES:
                attempts_left -= 1
                it.state = it.state if attempts_left > 0 else after(it.state, "failure")[0]
                continue
            attempts_left = it.spec.get("llm", {}).get("num_retries", 1)
            place = self._rng.choice(("thinking", "streaming"))
            if may_park and self._rng.random() < self._appeal(place):
                if place == "streaming":
                    reply["text"] = ["Let me ", {}, *reply.get("text", ["do it."])]
                return self._park(place, reply["text"][1] if place == "streaming" else reply, "hold", reply)
            self._hear(reply)
        if it.state.status != "missing":
            self._step("settle")
        return None

    def _appeal(self, place: str) -> float:
        unseen = any(language.applies(place, op) and not self._planned[place, op] for op in language.OPERATIONS)
        return (0.6 if place == "tool" else 0.3) + 0.2 * unseen

    def _park(self, place: str, holder: dict[str, Any], key: str, reply: dict[str, Any]) -> None:
        assert place not in language.AT_REST
        holder[key] = self._fresh(place)
        self._parked = _Parking(place, holder[key], reply)
        self._step("reach", holder[key])

    def _hear(self, reply: dict[str, Any]) -> None:
        it = self._it
        superseded = it.state.unseen and it.state.confirms
        it.pending = [] if superseded else reply.get("calls", [])
        self._follow("calls" if "calls" in reply else "text")

    def _reply(self, turn: int) -> dict[str, Any]:
        rng, roll = self._rng, self._rng.random()
        if roll < 0.1 and turn < 3:
            return rng.choice(_FAILURES)
        if roll < (0.7, 0.3, 0)[min(turn, 2)]:
            return {"calls": [{"effect": self._fresh("effect")} for _ in range(rng.choice((1, 1, 1, 2, 3)))]}
        return {"text": ["The token is ${secret.TOKEN}", "."] if "secrets" in self._it.spec else ["All ", "done."]}
