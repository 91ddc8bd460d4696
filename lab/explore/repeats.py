"""Has a generated schedule do things twice, at once, and again after a fault, for any adapter."""

from collections.abc import Collection
from random import Random

from lab.schedule import drafts
from lab.schedule.drafts import Draft, StepDraft

_HARMLESS_TWICE = ("interrupt", "pause", "reject", "delete")  # the second leaves the state that the first did
_RACING = ("send", "queue", "run", "approve", "reject", "pause", "interrupt")


def repeat_and_combine(draft: Draft, rng: Random, features: Collection[str]) -> None:
    steps: list[StepDraft] = draft["steps"]
    last_wait = max((place for place, step in enumerate(steps) if step.keys() & {"reach", "wait"}), default=-1)
    has_one_server = len(draft.get("servers", ())) < 2
    draft["steps"] = []
    for place, step in enumerate(steps):
        verb = drafts.verb_of(step)
        may_repeat = verb in _HARMLESS_TWICE or (verb in _RACING and place > last_wait)
        if may_repeat and "background" not in step and rng.random() < 0.15:
            draft["steps"] += rng.choice(([step, dict(step)], [_at_once(step, dict(step))]))
        elif step == {"start": None} and has_one_server and rng.random() < 0.25:
            draft["steps"] += [step, {rng.choice(("kill", "kill", "stop")): None}, dict(step)]
        else:
            draft["steps"].append(step)
    if has_one_server and not any("delete" in step for step in steps) and rng.random() < 0.4:
        _go_on(draft, rng, features)


def _at_once(first: StepDraft, second: StepDraft) -> StepDraft:
    return {"concurrently": {"one": [first], "other": [second]}}


def _go_on(draft: Draft, rng: Random, features: Collection[str]) -> None:
    """Add a turn under another fault, and then a message that shows what it has left behind."""
    turn: list[StepDraft] = [{"send": "One more turn"}]
    rival = rng.choice([verb for verb in _RACING if verb in features])
    options: list[list[StepDraft]] = [
        turn,
        [_at_once(turn[0], {rival: "Meanwhile" if rival in ("send", "queue") else None})],
    ]
    if "restart" in features:
        options.append([*turn, {"settle": None}, {"kill": None}, {"start": None}])
    if "views" in features:
        options.append([*turn, {"settle": None}, {"history": None, "every_way": True}])
    if "webhooks" in features:
        options.append([{"webhook": "refuse"}, *turn, {"settle": None}, {"webhook": "accept"}])
    if any(call.get("via") == "mcp" for reply in drafts.replies(draft) for call in reply.get("calls", ())):
        options += [[{"mcp": how}, *turn, {"settle": None}, {"mcp": "healthy"}] for how in ("restarted", "changed")]
    chosen = rng.choice(options)
    if "webhook" in chosen[0] or ("webhooks" in features and rng.random() < 0.1):
        for server in draft.setdefault("servers", {"server": {}}).values():
            server["webhook"] = True
    draft["steps"] += [{"settle": None}, *chosen, {"settle": None}, {"send": "And a last one"}]
