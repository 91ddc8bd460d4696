"""Varies a generated schedule: a thread parked at a function, another dialect, a provider's quirk, other settings."""

import random
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from lab.agents.features import lacking
from lab.agents.optional.surface import Generators
from lab.agents.registry import adapter
from lab.errors import InputError
from lab.explore.scenarios import scenario_of
from lab.schedule import drafts
from lab.schedule.drafts import Draft, StepDraft
from peers.provider.quirks import QUIRKS

_TRIES = 20
_NEED_A_PAST = ("reused-call-id",)  # quirks that block a run unless an earlier reply had a call
_RIVALS: tuple[StepDraft, ...] = (
    {"history": None},
    {"connect": "rival"},
    {"interrupt": None},
    {"pause": None},
    {"queue": "Meanwhile"},
    {"send": "Meanwhile"},
)


def vary(parent: Draft, shared: Sequence[str], rng: random.Random) -> Draft:
    """Return a random variation of a draft. `shared` has the functions that two threads entered in its run."""
    agent = adapter()
    changes = (*_CHANGES, *(agent.variations() if isinstance(agent, Generators) else ()))
    for _ in range(_TRIES):
        draft = deepcopy(parent)
        if shared and rng.random() < 0.35:
            _park(draft, rng.choice(shared), rng)
        for change in rng.sample(changes, rng.choice((1, 2, 3))):
            change(draft, rng)
        try:
            if not lacking(scenario_of("varied", draft), adapter()):
                return draft
        except InputError:
            continue
    return parent


def _loosen(draft: Draft) -> None:
    """Drop all holds. After a change that reorders the replies, a barrier might never be reached."""
    drafts.drop_holds(draft, {holder[key] for holder, key in drafts.holds(draft)})


def _main(draft: Draft) -> dict[str, Any]:
    spec: dict[str, Any] = next(iter(draft["conversations"].values()))
    return spec


def _park(draft: Draft, function: str, rng: random.Random) -> None:
    """Hold one thread in a function where two have been seen, while another client acts."""
    if "servers" not in draft:
        _loosen(draft)
        at = f"code/{function}/{rng.choice(('enter', 'exit'))}#{rng.choice((1, 1, 2, 3, 5, 8))}"
        draft["when"] = [{"at": at, "do": [dict(rng.choice(_RIVALS))], "optional": True}]


def _change_dialect(draft: Draft, rng: random.Random) -> None:
    if not any("quirk" in reply for reply in _main(draft).get("replies", ())):
        _main(draft)["dialect"] = rng.choice(adapter().capabilities.dialects)


def _add_quirk(draft: Draft, rng: random.Random) -> None:
    if replies := [reply for reply in _main(draft).get("replies", ()) if "for" not in reply]:
        dialect = _main(draft).get("dialect", adapter().capabilities.dialects[0])
        fitting = [name for name, quirk in QUIRKS.items() if dialect in quirk.dialects and name not in _NEED_A_PAST]
        rng.choice(replies)["quirk"] = rng.choice(fitting)
        _loosen(draft)


def _read_every_way(draft: Draft, _rng: random.Random) -> None:
    if not any(step.keys() & {"delete", "freeze", "every_way"} for step in draft["steps"]):
        draft["steps"] += [{"settle": None}, {"history": None, "every_way": True}]


def _add_webhook(draft: Draft, _rng: random.Random) -> None:
    for server in draft.setdefault("servers", {"server": {}}).values():
        server["webhook"] = True


_CHANGES: tuple[Callable[[Draft, random.Random], None], ...] = (
    _change_dialect,
    _add_quirk,
    _add_quirk,
    _read_every_way,
    _add_webhook,
)
