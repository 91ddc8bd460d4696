"""Ways to make a schedule smaller, the boldest first."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any

from lab.explore.scenarios import beginnings
from lab.history.facts import Request
from lab.history.history import History
from lab.schedule import drafts
from lab.schedule.drafts import Draft, StepDraft, verb_of
from lab.schedule.model import Schedule

_ORDERING = ("settle", "wait", "reach", "join")
_SET_GOING = ("send", "run", "approve", "release", "interrupt", "pause", "thaw", "request", "concurrently")
_Path = tuple[str | int, ...]


def cuts(draft: Draft, schedule: Schedule, history: History, until: int) -> Iterator[Draft]:
    """Yield smaller drafts. `history` is of a run of this one, whose violation was complete at the record `until`."""
    begun = beginnings(history, schedule)
    groups = _groups(draft["steps"])
    edits: list[Callable[[Draft], object]] = []
    late = [group for group in groups if group[0] >= len(begun) or begun[group[0]] > until]
    size = len(groups)
    spans = [late] if late else []
    while size := size // 2:
        spans += [groups[max(0, end - size) : end] for end in range(len(groups), 0, -size)]
    spans += [
        groups[n : n + 2]
        for n in range(len(groups) - 1)
        if verb_of(draft["steps"][groups[n][0]]) in ("kill", "stop", "cut", "disconnect")
    ]
    for span in spans:
        edits.append(partial(_drop_steps, {index for group in span for index in group}, begun, history))
    for barrier in dict.fromkeys(holder[key] for holder, key in drafts.holds(draft)):
        edits.append(partial(_drop_hold, barrier))
    edits.append(partial(_drop_unused_replies, history))
    edits += [partial(_delete, path) for path in _parts(draft)]
    edits += [_drop_last_wait, _drop_servers]
    odd = [n for n, (holder, key) in enumerate(_texts(draft)) if _is_odd(holder[key])]
    edits += [partial(_make_plain, some) for some in (odd, *([n] for n in odd)) if some]
    for edit in edits:
        smaller = deepcopy(draft)
        edit(smaller)
        drafts.tidy(smaller)
        yield smaller


def _groups(steps: list[StepDraft]) -> list[list[int]]:
    """Group each step that sets something going with those that wait for it. Apart, they would leave a race."""
    groups: list[list[int]] = []
    for index, step in enumerate(steps):
        before = steps[groups[-1][0]] if groups else {}
        if verb_of(step) in _ORDERING and before and (verb_of(before) in _SET_GOING or "background" in before):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _drop_steps(gone: set[int], begun: list[int], history: History, draft: Draft) -> None:
    """Drop steps and the replies that they used up, so that those that stay still meet their own requests."""
    for name, conversation in draft["conversations"].items():
        replies = conversation.get("replies", [])
        used = [(n, sum(seq < request.seq for seq in begun) - 1) for n, request in _served(history, name, replies)]
        dropped = {n for n, step in used if step in gone} - {n for n, step in used if step not in gone}
        replies[:] = [reply for n, reply in enumerate(replies) if n not in dropped]
    draft["steps"] = [step for index, step in enumerate(draft["steps"]) if index not in gone]


def _served(history: History, conversation: str, replies: list[dict[str, Any]]) -> Iterator[tuple[int, Request]]:
    """Yield each request that used a reply, with that reply's place in the list."""
    for script in {reply.get("for", "") for reply in replies}:
        own = [(n, reply) for n, reply in enumerate(replies) if reply.get("for", "") == script]
        places = [n for n, reply in own for _ in range(int(reply.get("times", 1)))]
        asked = [each for each in history.requests if (each.conversation, each.script) == (conversation, script)]
        yield from zip(places, (each for each in asked if each.scripted), strict=False)


def _drop_hold(barrier: str, draft: Draft) -> None:
    for steps in drafts.step_lists(draft):
        for step in steps:
            if step.get("reach") == barrier:
                options = {key: step[key] for key in step.keys() & {"conversation", "server"}}
                step.clear()
                step |= {"settle": None, **options}
    drafts.drop_holds(draft, {barrier})


def _drop_unused_replies(history: History, draft: Draft) -> None:
    for name, conversation in draft["conversations"].items():
        replies = conversation.get("replies", [])
        used = {place for place, _ in _served(history, name, replies)}
        replies[:] = [reply for place, reply in enumerate(replies) if place in used]


def _drop_last_wait(draft: Draft) -> None:
    """Drop the final waits: after the last step the lab releases, joins and settles by itself."""
    while len(draft["steps"]) > 1 and verb_of(draft["steps"][-1]) in ("settle", "release", "join"):
        draft["steps"].pop()


def _drop_servers(draft: Draft) -> None:
    names = set(draft.pop("servers", ()))
    for step in drafts.all_steps(draft):
        step.pop("server", None)
        if verb_of(step) in ("kill", "stop", "start", "freeze", "thaw") and step[verb_of(step)] in names:
            step[verb_of(step)] = None


def _texts(draft: Draft) -> Iterator[tuple[Any, str | int]]:
    """Yield what holds each text of the user's or the model's, and its key there."""
    yield from ((step, verb_of(step)) for step in drafts.all_steps(draft) if verb_of(step) in ("send", "queue"))
    for reply in drafts.replies(draft):
        if isinstance(parts := reply.get("text"), list):
            yield from ((parts, n) for n, part in enumerate(parts) if isinstance(part, str))
        elif parts is not None:
            yield reply, "text"


def _is_odd(text: str) -> bool:
    return not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 .,?!'-]{0,80}", text)


def _make_plain(chosen: list[int], draft: Draft) -> None:
    """Put plain words in the place of these texts. One that stays odd in the end is part of the cause."""
    for number, (holder, key) in enumerate(list(_texts(draft))):
        if number in chosen:
            holder[key] = f"Text {number + 1}."


def _parts(draft: Draft) -> Iterator[_Path]:
    """Yield the path of each thing that can be cut by itself."""
    for number, when in enumerate(draft.get("when", ())):
        yield "when", number
        yield from (("when", number, "do", n) for n in range(len(when.get("do") or ())))
    for name, conversation in draft["conversations"].items():
        here = ("conversations", name)
        yield from [here] if name != next(iter(draft["conversations"])) else ()
        yield from ((*here, key) for key in conversation if key != "create")
        yield from _settings((*here, "with"), conversation.get("with"))
        for number, reply in reversed(list(enumerate(conversation.get("replies", ())))):
            yield *here, "replies", number
            yield from ((*here, "replies", number, k) for k in ("reasoning", "quirk", "then", "times") if k in reply)
            if "calls" in reply and "text" in reply:
                yield *here, "replies", number, "text"
            for n, call in enumerate(reply.get("calls") or ()):
                options = (key for key in ("via", "fails", "answer") if key in call)
                yield from ((*here, "replies", number, "calls", n, key) for key in options)
            if len(reply.get("calls") or ()) > 1:
                yield from ((*here, "replies", number, "calls", n) for n in range(len(reply["calls"])))
    for name, server in draft.get("servers", {}).items():
        yield from (("servers", name, key) for key in server)
    for number, step in enumerate(draft["steps"]):
        yield from (("steps", number, key) for key in ("times", "size", "page_size") if key in step)
        for lane, steps in step.get("concurrently", {}).items():
            yield "steps", number, "concurrently", lane
            yield from (("steps", number, "concurrently", lane, n) for n in range(len(steps)) if len(steps) > 1)


def _settings(path: _Path, settings: object, depth: int = 2) -> Iterator[_Path]:
    if isinstance(settings, dict) and depth:
        for key, value in settings.items():
            yield *path, key
            yield from _settings((*path, key), value, depth - 1)


def _delete(path: _Path, draft: Draft) -> None:
    holder: Any = draft
    for key in path[:-1]:
        holder = holder[key]
    del holder[path[-1]]
