"""Writes schedules for an adapter with no model of its states, from the operations that it declares.

After a disturbance nobody knows which reply an agent asks for next, as it may retry or resume by itself. So a schedule
parks once, on its undisturbed way there, and all that follows works whatever the agent does.
"""

import random
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any

from lab.explore.coverage import operations_of
from lab.history.kinds import WAITING
from lab.schedule.drafts import Draft, StepDraft

_PLACES = ("finished", "error", "thinking", "streaming", "tool", "tool", WAITING)
_PARKED = ("thinking", "streaming", "tool")
_NEEDS_A_MODEL = ("create", "confirm", "fork", "takeover")
_BARRIER = "parked"


def schedules(seed: int, features: Collection[str]) -> Iterator[Draft]:
    for number in count(1):
        yield {"about": f"Schedule {number} of seed {seed}.", **_write(random.Random(f"{seed}/{number}"), features)}


def _write(rng: random.Random, features: Collection[str]) -> Draft:
    place = rng.choice([each for each in _PLACES if each != WAITING or "approve" in features])
    confirms = place == WAITING or (place == "tool" and "approve" in features and rng.random() < 0.3)
    replies: list[dict[str, Any]] = []
    steps: list[StepDraft] = []
    if rng.random() < 0.4:
        replies += [*([] if confirms else [{"calls": [{"effect": "first"}]}]), {"text": ["The first ", "answer."]}]
        steps += [{"send": "An earlier message"}, {"settle": None}]
    replies += [_reply_for(place, rng), {"text": ["All ", "done."], "times": 10}]
    steps.append({"send": "The message"})
    if confirms:
        steps += [{"wait": WAITING}, {"approve": None}] if place == "tool" else [{"wait": WAITING}]
    steps.append({"reach": _BARRIER} if place in _PARKED else {"settle": None})
    ops = [op for op in operations_of(features) if op not in _NEEDS_A_MODEL]
    ops += ["hangup"] if "hangup" in features else []
    acts = [rng.choice(ops) for _ in range(rng.randint(1, 4))]
    acts = acts[: acts.index("delete") + 1] if "delete" in acts else acts
    for number, op in enumerate(acts):
        is_parked = place in _PARKED and not number
        steps += _steps_for(op, number, is_parked=is_parked)
        if op != "delete" and (is_parked or rng.random() < 0.7):
            steps.append({"settle": None})
    if "delete" not in acts:
        steps.append({"send": "The last message"})
    return {
        "conversations": {"main": {**({"confirm": "always"} if confirms else {}), "replies": replies}},
        "steps": steps,
    }


def _reply_for(place: str, rng: random.Random) -> dict[str, Any]:
    if place == "error":
        return {"status": 400}
    if place == "thinking":
        return {"hold": _BARRIER, "text": "Let me see."}
    if place == "streaming":
        return {"text": ["Let me ", {"hold": _BARRIER}, "see."]}
    call = {"effect": "work", **({rng.choice(("hold", "hold_before")): _BARRIER} if place == "tool" else {})}
    return {"calls": [call, {"effect": "more"}] if rng.random() < 0.3 and place == "finished" else [call]}


def _steps_for(op: str, number: int, *, is_parked: bool) -> list[StepDraft]:
    """Return an operation's steps. A call or a shutdown may wait for what is parked, so it is joined after release."""
    release: list[StepDraft] = [{"release": _BARRIER}] if is_parked else []
    if op == "restart":
        return [{"kill": None}, *release, {"start": None}]
    if op == "reconnect":
        return [{"connect": "ui"}, *release]
    step: StepDraft = {op: f"Message {number + 1}" if op in ("send", "queue") else None}
    steps = [step]
    if is_parked:
        steps = [step | {"background": "call"}, {"elapse": "1s"}, *release, {"join": "call"}]
    return [*steps, {"start": None}] if op == "stop" else steps
