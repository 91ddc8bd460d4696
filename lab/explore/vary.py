"""Puts values from their whole range in the place of a schedule's friendly ones, for any adapter.

A schedule must still reach its barriers. So up to the last reply that a step waits for, a change must leave the agent
asking for the same replies in the same order. After that reply, anything goes.
"""

from random import Random
from typing import Any

from lab.explore import values
from lab.history.capabilities import Declared
from lab.schedule import drafts
from lab.schedule.drafts import Draft
from peers.provider.quirks import ALL, QUIRKS, STREAM_ONLY

Reply = dict[str, Any]


def vary_texts(draft: Draft, rng: Random) -> None:
    """Change what the user and the model say. The run passes the same points as before."""
    share = rng.choice((0.15, 0.4, 0.9))
    for step in drafts.all_steps(draft):
        verb = drafts.verb_of(step)
        if verb in ("send", "queue") and rng.random() < share:
            if rng.random() < 0.1:
                step.setdefault("size", values.message_size(rng))
            else:
                step[verb] = values.around(step[verb], rng)
    for reply in drafts.replies(draft):
        if "text" not in reply or reply.get("for") == "judge":  # a judge's answer is parsed
            continue
        parts = reply["text"] = _parts(reply)
        for place, part in enumerate(parts):
            if isinstance(part, str) and rng.random() < share:
                parts[place] = values.around(part, rng)
        if parts and isinstance(parts[-1], str) and rng.random() < 0.04:
            parts[-1] += values.long_text(rng)
        if "quirk" in reply and parts and all(isinstance(part, str) for part in parts):
            parts[0] = parts[0].lstrip()  # an agent may trim an answer, which would look like the quirk's doing
            parts[-1] = parts[-1].rstrip()


def vary_behaviour(draft: Draft, rng: Random, agent: Declared) -> None:
    """Change the settings, what the model calls and how the provider answers. The run may pass other points."""
    if draft.get("when"):  # its points count chunks, writes and requests, which any of these changes may move
        return
    for name in draft["conversations"]:
        _Conversation(draft, name, rng, agent).vary()


def _parts(reply: Reply) -> list[Any]:
    text = reply.get("text") or []
    return list(text) if isinstance(text, list) else [text]


def _holds(reply: Reply) -> bool:
    holders = [reply, *reply.get("calls", ()), *(part for part in _parts(reply) if isinstance(part, dict))]
    return any(holder.keys() & {"hold", "hold_before"} for holder in holders)


def _is_whole(reply: Reply) -> bool:
    """Return whether a reply is the main agent's, and has no fault of any kind."""
    faults = [part for part in _parts(reply) if isinstance(part, dict) and "fault" in part]
    return not (faults or reply.keys() & {"status", "quirk", "then", "for"})


class _Conversation:
    def __init__(self, draft: Draft, name: str, rng: Random, agent: Declared) -> None:
        self._rng, self._agent, self._name = rng, agent, name
        self._spec: dict[str, Any] = draft["conversations"][name]
        self._replies: list[Reply] = self._spec.setdefault("replies", [])
        self._steps = drafts.all_steps(draft)
        self._is_fork = any(step.get("fork") == name for step in self._steps)
        waits = any("wait" in step for step in self._steps)  # for a status, which any reply may bring about
        needed = [n for n, each in enumerate(self._replies, 1) if _holds(each) or (waits and "times" not in each)]
        self._pinned = max(needed, default=0)  # how many replies must be asked for as they are now
        self._effects = 0

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _can(self, feature: str) -> bool:
        return feature in self._agent.features

    def vary(self) -> None:
        if not self._is_fork:  # a fork inherits its settings
            self._vary_settings()
        self._add_odd_replies()
        for place, reply in enumerate(self._replies):
            is_free = place >= self._pinned
            if "status" in reply and is_free and "text" not in reply:
                reply["status"] = values.status(self._rng)
            if not _is_whole(reply):
                continue
            if self._chance(0.12):
                reply.setdefault("reasoning", values.around("Let me think.", self._rng))
            if "calls" in reply and (is_free or self._can("state-model")):
                self._vary_calls(reply, is_free=is_free)
            if is_free and self._chance(0.2) and (quirks := self._quirks(place)):
                reply["quirk"] = self._rng.choice(quirks)

    def _vary_settings(self) -> None:
        spec, rng = self._spec, self._rng
        has_quirks = any("quirk" in reply and QUIRKS[reply["quirk"]].dialects != ALL for reply in self._replies)
        if self._can("llm") and not has_quirks and "model" not in spec.get("llm", ()) and self._chance(0.4):
            spec.setdefault("dialect", rng.choice(self._dialects()))
        if self._can("max_steps") and not self._pinned and self._chance(0.15):
            spec.setdefault("max_steps", rng.choice((1, 2, 3)))
        if self._can("stuck_detection") and not self._pinned and self._chance(0.2):
            spec.setdefault("stuck_detection", True)
        for name in spec.get("secrets", ()):
            if self._chance(0.5) and repr(spec).count(spec["secrets"][name]) == 1:
                spec["secrets"][name] = values.secret(rng)

    def _dialects(self) -> list[str]:
        """Return the dialects to draw from. Gemini's results name no call, so one that is sent without its call
        cannot be traced to the approval or the rejection that caused it."""
        decides = "confirm" in self._spec or any(step.keys() & {"confirm", "reject"} for step in self._steps)
        dialects = self._agent.capabilities.dialects
        return [each for each in dialects if each != "gemini" or not decides] or list(dialects)

    def _add_odd_replies(self) -> None:
        """Add replies where no barrier depends on them, and before one that is served many times."""
        last = next((n for n, each in enumerate(self._replies) if "times" in each and n >= self._pinned), None)
        for _ in range(self._rng.choice((0, 0, 1, 1, 2, 3))):
            place = self._rng.randint(self._pinned, len(self._replies) if last is None else last)
            self._replies.insert(place, self._odd_reply())

    def _odd_reply(self) -> Reply:
        rng = self._rng
        replies: list[Reply] = [
            {"status": values.status(rng)},
            {"status": values.status(rng), "text": values.odd_text(rng)},
            {"text": [f"Attempt {len(self._replies)} was to ", {"fault": values.stream_fault(rng)}]},
            {"text": [values.bare_text(rng)]},
            {"reasoning": "There is nothing to say."},
            {"text": ["Again. "] * rng.choice((2, 300))},
            {"calls": [self._odd_call()]},
        ]
        if self._has_effects():
            replies += [
                {"calls": [self._effect()], "then": values.stream_fault(rng)},
                {"calls": [self._effect()], "text": "First, this."},
                {"calls": [self._effect()], "times": rng.choice((2, 5))},
            ]
        reply = rng.choice(replies)
        return reply | {"times": 2} if self._chance(0.15) else reply

    def _has_effects(self) -> bool:
        has_tool = self._can("service") or not self._can("answers")
        return has_tool and (self._can("unasked-tools") or self._spec.get("confirm") == "always")

    def _effect(self) -> dict[str, Any]:
        self._effects += 1
        return {"effect": f"{self._name[:40]}-extra-{self._effects}"}

    def _odd_call(self) -> dict[str, Any]:
        rng, agent = self._rng, self._agent
        if agent.shell_tool and self._chance(0.5):
            return {"shell": values.command(rng)}
        if agent.shell_tool and self._chance(0.5):
            return {"tool": agent.shell_tool, "arguments": values.arguments(rng, agent.shell_arguments[0])}
        return {"tool": values.unknown_tool(rng), "arguments": values.arguments(rng, "input")}

    def _vary_calls(self, reply: Reply, *, is_free: bool) -> None:
        rng, calls = self._rng, reply["calls"]
        for call in calls:
            if is_free and call.keys() == {"effect"} and self._chance(0.25):
                if self._can("service"):
                    call |= rng.choice(({"fails": True}, *({"answer": each} for each in ("lost", 429, 500))))
                elif self._can("shell"):
                    call["fails"] = True
        if self._has_effects() and self._chance(0.08):
            calls += [self._effect() for _ in range(rng.choice((1, 4, 11)))]
        if is_free and self._chance(0.15):
            calls.insert(rng.randint(0, len(calls)), self._odd_call())
        elif self._can("shell") and self._chance(0.15):
            calls.append({"shell": values.command(rng)})

    def _quirks(self, place: int) -> list[str]:
        """Return the quirks that are sure to land on a reply. One that does not would block the run."""
        reply, spec = self._replies[place], self._spec
        if "times" in reply or "${secret." in repr(reply):  # a masked secret would look like the quirk's doing
            return []
        is_switched = any("${provider}" in repr(step.get("body")) for step in self._steps)
        is_settled = self._can("llm") and not (self._is_fork or is_switched or "model" in spec.get("llm", ()))
        dialects = {spec.get("dialect", self._agent.capabilities.dialects[0])} if is_settled else set(ALL)
        streams = is_settled and spec.get("llm", {}).get("stream", True) is True
        calls = reply.get("calls", ())
        has = {"": True, "text": any(isinstance(part, str) and part.strip() for part in _parts(reply))}
        has |= {"call": bool(calls), "calls": len(calls) > 1}
        before = self._replies[place - 1] if place else {}
        follows_a_call = "calls" in before and _is_whole(before) and not _holds(before)
        return [
            name
            for name, quirk in QUIRKS.items()
            if dialects <= set(quirk.dialects) and has[quirk.needs] and (streams or name not in STREAM_ONLY)
            if follows_a_call or name != "reused-call-id"
        ]
