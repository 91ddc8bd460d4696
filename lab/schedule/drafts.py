"""A schedule as plain data, for code that writes or rewrites one. `as_text` gives a file that `run` takes."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from lab.schedule.document import Items, Node, Pairs, parse_document
from lab.schedule.verbs import VERBS

Draft = dict[str, Any]
StepDraft = dict[str, Any]
"""A verb with its value, which may be None, and then its options."""

_PLAIN = re.compile(r"~|-?\w([\w ./+-]*[\w./+-])?", re.ASCII)
_TYPED = re.compile(r"~|null|true|false|yes|no|on|off|[-+.0-9e]+", re.IGNORECASE)
_ORDER = ("format", "about", "exercises", "seed", "servers", "conversations", "when", "steps")


def from_text(text: str) -> Draft:
    """Of a valid schedule. Steps are all mappings, conversations are all declared, and no section is null."""
    draft: Draft = {key: value for key, value in plain(parse_document(text)).items() if value is not None}
    draft["conversations"] = draft.get("conversations") or {"main": {}}
    for section in ("servers", "conversations"):
        for name, each in draft.get(section, {}).items():
            draft[section][name] = {key: value for key, value in (each or {}).items() if value is not None}
    draft.setdefault("steps", [])
    for holder, key in ((draft, "steps"), *((when, "do") for when in draft.get("when", ()) if when.get("do"))):
        holder[key] = list(map(_step, holder[key]))
    return draft


def plain(node: Node) -> Any:
    if isinstance(node, Items):
        return list(map(plain, node.items))
    if isinstance(node, Pairs):
        return {key: plain(each) for key, each in node.values.items()}
    if node.empty:
        return None
    return _Bare(node.text) if node.plain else node.text


class _Bare(str):
    """Text that had no quotes. Only the grammar knows whether `no` or `42` is text, so it is written back as it was."""


def _step(step: str | StepDraft) -> StepDraft:
    if isinstance(step, str):
        return {str(step): None}
    if lanes := step.get("concurrently"):
        named = lanes if isinstance(lanes, dict) else {f"lane-{n}": lane for n, lane in enumerate(lanes, 1)}
        listed = {name: lane if isinstance(lane, list) else [lane] for name, lane in named.items()}
        step["concurrently"] = {name: list(map(_step, lane)) for name, lane in listed.items()}
    return {verb_of(step): None} | step


def verb_of(step: StepDraft) -> str:
    return next(key for key in step if key in VERBS)


def step_lists(draft: Draft) -> Iterator[list[StepDraft]]:
    """The steps, each `do`, and each lane."""
    waiting = [draft["steps"], *(when["do"] for when in draft.get("when", ()) if when.get("do"))]
    while waiting:
        yield (steps := waiting.pop(0))
        waiting += [lane for step in steps for lane in step.get("concurrently", {}).values()]


def all_steps(draft: Draft) -> list[StepDraft]:
    return [step for steps in step_lists(draft) for step in steps]


def drop_steps(draft: Draft, key: str) -> None:
    """Take out every step that has this verb or option."""
    for steps in step_lists(draft):
        steps[:] = [step for step in steps if key not in step]


def replies(draft: Draft) -> list[dict[str, Any]]:
    return [reply for each in draft["conversations"].values() for reply in each.get("replies", ())]


def holds(draft: Draft) -> Iterator[tuple[dict[str, Any], str]]:
    """Return each mapping that declares a barrier, and the key under which it does."""
    holders = list(draft.get("when", ()))
    for reply in replies(draft):
        parts = reply["text"] if isinstance(reply.get("text"), list) else ()
        holders += [reply, *(reply.get("calls") or ()), *(part for part in parts if isinstance(part, dict))]
    return ((holder, key) for holder in holders for key in ("hold", "hold_before") if key in holder)


def drop_holds(draft: Draft, barriers: set[str]) -> None:
    """Take out these barriers, with the steps that reach and release them."""
    for holder, key in list(holds(draft)):
        if holder[key] in barriers:
            del holder[key]
    for reply in replies(draft):
        if isinstance(reply.get("text"), list):
            reply["text"] = [part for part in reply["text"] if part != {}]
        if not (reply.get("text") or reply.get("calls") or reply.get("status") or reply.get("hold")):
            reply["text"] = "Done."
    tidy(draft)


def tidy(draft: Draft) -> None:
    """After something was taken out, take out what referred to it."""
    while True:
        before = as_text(draft)
        steps = all_steps(draft)
        made = {step.get("create") or step.get("fork") for step in steps}
        for name in list(draft["conversations"])[1:]:
            if draft["conversations"][name].get("create") and name not in made:
                del draft["conversations"][name]
        names = {
            "reach release": {holder[key] for holder, key in holds(draft)} | _values(draft.get("when", []), "from"),
            "conversation create fork": set(draft["conversations"]),
            "disconnect deafen inject via cut degrade heal": {"api", "provider"} | _values(steps, "connect"),
            "join": _values(steps, "background"),
        }
        declared = {key: valid for keys, valid in names.items() for key in keys.split()}
        for each in step_lists(draft):
            each[:] = [step for step in each if all(step[key] in declared[key] for key in step.keys() & declared)]
        for step in steps:
            if "concurrently" in step:
                step["concurrently"] = {name: lane for name, lane in step["concurrently"].items() if lane}
        for each in step_lists(draft):
            each[:] = [step for step in each if step.get("concurrently", True)]
        draft["when"] = [when for when in draft.get("when", ()) if when.get("do") or when.get("hold")]
        if as_text(draft) == before:
            return


def _values(steps: list[StepDraft], key: str) -> set[str]:
    return {step[key] for step in steps if key in step}


def as_text(draft: Draft) -> str:
    """A step, a reply and a `when` each get one line."""
    lines = []
    for key in _ORDER:
        value = draft.get(key, 1 if key == "format" else None)
        if not value or (key, value) == ("conversations", {"main": {}}):
            continue
        if key == "conversations":
            lines.append("conversations:")
            for name, each in value.items():
                given = {option: said for option, said in each.items() if (option, said) != ("replies", [])}
                lines.append(f"  {_flow(name)}:{'' if given else ' {}'}")
                for option, said in sorted(given.items(), key=lambda pair: pair[0] == "replies"):
                    listed = "".join(f"\n      - {_flow(reply)}" for reply in said) if option == "replies" else ""
                    lines.append(f"    {option}:{listed or ' ' + _flow(said)}")
        elif key in ("when", "steps"):
            lines += [f"{key}:", *(f"  - {_flow(each)}" for each in value)]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return "\n".join(lines) + "\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        if len(value) == 1 and (only := next(iter(value))) in VERBS and value[only] is None:
            return str(only)
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_flow(each) or "null" for each in value) + "]"
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    if _PLAIN.fullmatch(value) and (isinstance(value, _Bare) or not _TYPED.fullmatch(value)):
        return value
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=2**30).rstrip()
