"""Metamorphic relations: changes to a schedule that must leave its outcome, and so its fingerprint, as it was."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from lab.agents.features import lacking
from lab.explore.scenarios import scenario_of
from lab.history.fingerprint import fingerprint, outcome
from lab.history.history import History
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule import drafts
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import Draft
from lab.verdicts.results import RunResult, Verdict

SCENARIO = "delivery/two-turns"
"""Every relation applies to it, and every control shows in it."""

_PAGER = "pager"


def _parks_at(draft: Draft, *marks: str) -> bool:
    return any(mark in when["at"] for when in draft.get("when", ()) for mark in marks)


def _no_observer(draft: Draft) -> bool:
    had = any("connect" in step for step in drafts.all_steps(draft))
    drafts.drop_steps(draft, "connect")
    drafts.tidy(draft)
    if not had:
        draft["steps"].insert(0, {"connect": "watcher"})
    return not _parks_at(draft, "frame/")


def _slow_observer(draft: Draft) -> bool:
    draft["steps"][:0] = [{"degrade": "slowcoach", "latency": "100ms", "slice": 500}, {"connect": "slowcoach"}]
    return True


def _chunks(draft: Draft) -> bool:
    changed = False
    for reply in drafts.replies(draft):
        parts = reply.get("text") or []
        if not reply.get("status"):
            parts = parts if isinstance(parts, list) else [parts]
            pieces = [piece for part in parts for piece in _split(part)]
            changed |= len(pieces) > len(parts)
            reply |= {"text": pieces} if pieces else {}
    return changed and not _parks_at(draft, "/chunk/", "/delta")


def _split(part: Any) -> list[Any]:
    if not isinstance(part, str) or "${" in part:
        return [part]
    size = max(2, len(part) // 50)
    return [part[start : start + size] for start in range(0, len(part), size)]


def _streaming(draft: Draft) -> bool:
    for each in draft["conversations"].values():
        each["llm"] = each.get("llm", {}) | {"stream": str(each.get("llm", {}).get("stream")).lower() == "false"}
    faulty = any(
        isinstance(part, dict) and "fault" in part
        for reply in drafts.replies(draft)
        for part in reply.get("text") or ()
    )
    return not (faulty or _parks_at(draft, "/chunk/", "/delta", "/item_"))


def _retry(draft: Draft) -> bool:
    first = next(iter(draft["conversations"].values()))
    failing = any(reply.get("status") or "fault" in str(reply.get("text")) for reply in first.get("replies", ()))
    cut = any((step.get("cut") or step.get("degrade")) == "provider" for step in drafts.all_steps(draft))
    first["llm"] = first.get("llm", {}) | {"num_retries": 2}
    first["replies"] = [{"text": ["A false start", {"fault": "abort"}]}, *first.get("replies", ())]
    return not (failing or cut or _parks_at(draft, "provider/", "/delta", "/item_"))


def _idle_restart(draft: Draft) -> bool:
    steps = draft["steps"]
    index = next((n for n, step in enumerate(steps) if step == {"settle": None}), None)
    if index is None or len(draft["conversations"]) > 1 or len(draft.get("servers", ())) > 1:
        return False
    watching = dict.fromkeys(step["connect"] for step in steps[:index] if "connect" in step)
    steps[index + 1 : index + 1] = [{"kill": None}, {"start": None}, *({"connect": name} for name in watching)]
    return not _parks_at(draft, "store/", "frame/")


def _page_size(draft: Draft) -> bool:
    read = [{"settle": None}, {"history": None, "page_size": 2}]
    draft["steps"].append({"concurrently": {_PAGER: read}})
    return len(draft.get("servers", ())) < 2 and not any("delete" in step for step in drafts.all_steps(draft))


@dataclass(frozen=True)
class Relation:
    change: Callable[[Draft], bool]  # False if it does not apply
    control: str


RELATIONS: Mapping[str, Relation] = {
    "no-observer": Relation(_no_observer, "observer-speaks"),
    "slow-observer": Relation(_slow_observer, "observer-speaks"),
    "chunks": Relation(_chunks, "trim-chunks"),
    "streaming": Relation(_streaming, "trim-chunks"),
    "retry": Relation(_retry, "mark-retried-answer"),
    "idle-restart": Relation(_idle_restart, "lose-last-message"),
    "page-size": Relation(_page_size, "skip-between-pages"),
}


class Comparison(Struct, frozen=True):
    scenario: str
    relation: str
    control: str | None
    verdict: Verdict
    detail: str
    runs: tuple[str, ...]


def compare(
    runner: Runner, scenario: Scenario, names: Sequence[str], target: str, *, controls: bool
) -> list[Comparison]:
    """Compare a scenario with each variant that applies. Under its control a relation passes if the outcome changes."""
    base, variants = drafts.from_text(scenario.text), {}
    base.pop("exercises", None)
    drafts.drop_steps(base, "expect")  # they may count requests, chunks or frames
    for name in names:
        if RELATIONS[name].change(draft := deepcopy(base)):
            variant = scenario_of(f"{scenario.name} with {name}", draft)
            if not lacking(variant, runner.adapter):
                variants[name] = variant
    planted = {name: RELATIONS[name].control if controls else None for name in variants}
    bases = list(dict.fromkeys(planted.values()))
    plain = scenario_of(scenario.name, base)
    wanted = [
        Wanted(scenario=plain, target=target, control=control) for control in bases for _ in range(1 if control else 2)
    ]
    wanted += [Wanted(scenario=each, target=target, control=planted[name]) for name, each in variants.items()]
    runner.progress.plan(len(wanted))
    results = runner.play(wanted)
    found = []
    for name, varied in zip(variants, results[len(wanted) - len(variants) :], strict=True):
        twins = [each for each in results if each.scenario == plain.name and each.control == planted[name]]
        found.append(Comparison(scenario.name, name, planted[name], *_judge(twins, varied), (twins[0].id, varied.id)))
    return found


def _judge(twins: Sequence[RunResult], varied: RunResult) -> tuple[Verdict, str]:
    if reasons := [reason for run in (*twins, varied) for reason in run.blocked]:
        return "blocked", reasons[0]
    if len({each.fingerprint for each in twins}) > 1:
        return "blocked", "the scenario has more than one outcome by itself"
    before, after = (_as_paged(history_of(each)) for each in (twins[0], varied))
    if fingerprint(before) == fingerprint(after):
        return (
            ("fail", "the planted fault changed nothing")
            if varied.control
            else ("pass", f"fingerprint {varied.fingerprint}")
        )
    return "pass" if varied.control else "fail", _difference(before, after)


def _as_paged(history: History) -> History:
    """Replace the reads from disk with the pages, where the log was paged, for the fingerprint to take."""
    pagers = {call.seq for call in history.calls if call.client == _PAGER}
    paged = [each for each in history.reads if each.seq in pagers]
    others = [each for each in history.reads if each.conversation not in {read.conversation for read in paged}]
    return replace(history, reads=[*others, *paged])


def _difference(before: History, after: History) -> str:
    for name in (each.name for each in before.conversations):
        old: Any = outcome(before, name)
        new: Any = outcome(after, name) if name in (each.name for each in after.conversations) else {"events": []}
        for number, pair in enumerate(zip_longest(old["events"], new["events"]), 1):
            if pair[0] != pair[1]:
                was, now = (f"{each[0]} {each[3].lstrip(':')[:60]!r}" if each else "missing" for each in pair)
                return f"event {number} of {name!r} was {was}, and is " + (now if was != now else "linked otherwise")
        for part in ("effects", "status"):
            if old[part] != new.get(part):
                return f"the {part} of {name!r}: {old[part]} became {new.get(part)}"
    return "there are other conversations"
