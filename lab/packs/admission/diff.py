"""What one bundle lets through that another did not. It reads both, and runs the code of neither.

A change counts as a weakening unless it plainly is none.
"""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from lab.agents.features import declared
from lab.agents.registry import adapter
from lab.errors import InputError
from lab.history.routes import route_key
from lab.packs.admission.bundle import DATA, DEFINITION, LOCK, Bundle
from lab.packs.admission.definition import Definition, Required
from lab.schedule import drafts
from lab.schedule.steps import Layers, Routes, Step
from lab.verdicts.contracts import Contract, Scope
from lab.verdicts.signatures import covers

_RULES = ("layers", "owners", "routes", "optional", "computed")


class Weakening(Struct, frozen=True):
    kind: str
    subject: str
    detail: str = ""


def weakenings(old: Bundle, new: Bundle) -> list[Weakening]:
    before, after = old.definition, new.definition
    sources = (_roster, _controls, _exceptions, _contracts, _settings)
    return [*(each for source in sources for each in source(before, after)), *_files(old, new)]


def changed_files(old: Bundle, new: Bundle) -> list[str]:
    return sorted(name for name in old.files | new.files if old.files.get(name) != new.files.get(name))


def _roster(old: Definition, new: Definition) -> Iterator[Weakening]:
    times, times_now = (Counter(each.name for each in one.roster) for one in (old, new))
    known = [each.id for each in (*old.contracts, *new.contracts)]
    for entry in dict.fromkeys(old.roster):
        if (count := times_now[entry.name]) < times[entry.name]:
            yield Weakening("scenario-removed", entry.name, f"{count} runs, from {times[entry.name]}" if count else "")
        for other in dict.fromkeys(each for each in new.roster if each.name == entry.name and each != entry):
            yield from _scenario(entry, other, known)


def _scenario(old: Required, new: Required, known: list[str]) -> Iterator[Weakening]:
    try:
        before, after = old.scenario(known).schedule, new.scenario(known).schedule
    except InputError as error:
        yield Weakening("scenario-changed", old.name, str(error))
        return
    for name in sorted(set(before.exercises) - set(after.exercises)):
        yield Weakening("scope-narrowed", old.name, f"need no longer exercise {name}")
    if _shape(old.text) != _shape(new.text):
        yield Weakening("scenario-changed", old.name, "it plays differently")
    for step, other in zip(before.steps, after.steps, strict=False):
        yield from (Weakening("rule-relaxed", old.name, each) for each in _relaxed(step, other))


def _shape(text: str) -> drafts.Draft:
    """Return a schedule without its words, its layout and the rules that `_relaxed` compares."""
    draft: drafts.Draft = drafts.from_text(text) | {"about": "", "exercises": ()}
    draft["steps"] = [
        {"verb": drafts.verb_of(step)} | step | dict.fromkeys(_RULES) if drafts.verb_of(step) in _RULES else step
        for step in draft["steps"]
    ]
    return draft


def _relaxed(old: Step, new: Step) -> Iterator[str]:
    if isinstance(old, Layers) and isinstance(new, Layers):
        for name, allowed in new.may_use.items():
            if name not in old.may_use:
                yield f"{name} is now a layer"
            yield from (f"{name} may now use {each}" for each in allowed if each not in old.may_use.get(name, ()))
        for name, owners in old.owners.items():
            added = [each for each in new.owners.get(name, ["any module"]) if each not in owners]
            yield from (f"{name} may now be constructed in {each}" for each in added)
    if isinstance(old, Routes) and isinstance(new, Routes):
        marks = {route_key(route): mark for route, mark in {**old.marks, **old.optional}.items()}
        for route, mark in {**new.marks, **new.optional}.items():
            if mark == "public" and marks.get(route_key(route)) != "public":
                yield f"{route} is now public"
        needed = set(map(route_key, new.marks))
        yield from (f"{route} may now be missing" for route in old.marks if route_key(route) not in needed)
        yield from (f"a route may now be computed in {each}" for each in new.computed if each not in old.computed)


def _controls(old: Definition, new: Definition) -> Iterator[Weakening]:
    before, after = ({one.name: (c.id, one) for c in each.contracts for one in c.controls} for each in (old, new))
    for name, control in before.items():
        if name not in after or (name in old.controls and name not in new.controls):
            yield Weakening("control-removed", name, "" if name not in after else "need no longer be caught")
        elif after[name] != control:
            yield Weakening("control-changed", name, f"now {after[name][1].code} in {after[name][1].scenario}")


def _exceptions(old: Definition, new: Definition) -> Iterator[Weakening]:
    excused = {signature for each in old.exceptions for signature in (*each.signatures, *each.also)}
    for each in new.exceptions:
        for signature in (*each.signatures, *each.also):
            if not any(covers(listed, signature) for listed in excused):
                yield Weakening("exception-added", each.id, signature)


def _contracts(old: Definition, new: Definition) -> Iterator[Weakening]:
    now = {each.id: each for each in new.contracts}
    for each in old.contracts:
        yield from _contract(each, now[each.id]) if each.id in now else [Weakening("contract-removed", each.id)]


def _contract(old: Contract, new: Contract) -> Iterator[Weakening]:
    if old.oracle != new.oracle:
        yield Weakening("oracle-changed", old.id, f"{new.oracle}, from {old.oracle}")
    if added := sorted(set(new.needs) - set(old.needs) - set(declared(adapter()).features)):
        yield Weakening("scope-narrowed", old.id, f"needs {', '.join(added)}")
    yield from (Weakening("scope-narrowed", old.id, each) for each in _narrowed(old.scope, new.scope))
    for name in (name for name, code in old.codes.items() if code.level == "required"):
        if name not in new.codes or new.codes[name].level != "required":
            yield Weakening("code-made-advisory" if name in new.codes else "code-removed", old.id, name)
            continue
        for circumstances in new.codes[name].unpromised:
            if not old.is_advisory(f"{old.id}/{name}/{circumstances}"):
                yield Weakening("code-made-advisory", old.id, f"{name}/{circumstances}")


def _narrowed(old: Scope, new: Scope) -> Iterator[str]:
    """Yield each way in which the new scope is narrower. An empty list of transports stands for all."""
    if new.transports and (not old.transports or set(old.transports) - set(new.transports)):
        yield f"only {', '.join(new.transports)}"
    try:
        before, after = (SpecifierSet("" if each.releases == "any" else each.releases) for each in (old, new))
        edges = [Version(each.version.removesuffix(".*")).base_version for each in (*before, *after)]
        tried = ["0", "9999", *edges, *(f"{each}.0.0.1" for each in edges)]
        lost = any(each in before and each not in after for each in tried)
    except (InvalidSpecifier, ValueError):
        lost = old.releases != new.releases
    if lost:
        yield f"releases {new.releases}, from {old.releases}"


def _settings(old: Definition, new: Definition) -> Iterator[Weakening]:
    if old.baseline != new.baseline:
        yield Weakening("baseline-changed", new.baseline, f"from {old.baseline}")
    if old.budget_s and (new.budget_s or float("inf")) > old.budget_s:
        yield Weakening("budget-raised", f"{new.budget_s:g} s" if new.budget_s else "none", f"from {old.budget_s:g} s")
    for name, versions in old.consumers.items():
        gone = [each for each in versions if each not in new.consumers.get(name, ())]
        yield from (Weakening("consumer-removed", name, each) for each in gone)


def _files(old: Bundle, new: Bundle) -> Iterator[Weakening]:
    for name in changed_files(old, new):
        how = "added" if name not in old.files else "removed" if name not in new.files else ""
        if name == LOCK:
            before, after = (
                set(re.findall(r"^\S+==\S+", e.files[LOCK].decode(errors="replace"), re.M)) for e in (old, new)
            )
            yield Weakening("dependencies-changed", LOCK, ", ".join(sorted(after - before)))
        elif (
            name
            == f"{DATA}/baselines/{old.definition.baseline}.json"
            == f"{DATA}/baselines/{new.definition.baseline}.json"
        ):
            yield Weakening("baseline-changed", name, how)
        elif name.startswith(f"{DATA}/contracts/") and not name.endswith((".yaml", ".yml")):
            if how != "added":  # code that is new can change no verdict until a manifest or other code names it
                yield Weakening("oracle-changed", name, how)
        elif name != DEFINITION and not name.startswith(f"{DATA}/"):
            yield Weakening("verifier-changed", name, how)
