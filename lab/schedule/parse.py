"""Text to a checked schedule, or an error that names the file, the line and the cause."""

import re
from collections.abc import Iterable
from dataclasses import replace

from lab.errors import InputError, newer_format
from lab.schedule import steps
from lab.schedule.document import Items, Node, Pairs, Problem, Scalar, parse_document
from lab.schedule.grammar import SCHEDULE
from lab.schedule.model import FORMAT, Schedule
from lab.schedule.shapes import Names, pairs
from lab.schedule.verbs import MAX_STEPS, SHARED_LINKS

_NEEDS_MCP = "needs a call with 'via: mcp', or an MCP server whose URL is ${mcp}"


def parse_schedule(text: str, *, origin: str, contracts: Iterable[str], needs_steps: bool = True) -> Schedule:
    try:
        top = pairs(parse_document(text), "a schedule")
        check_format(top.values.get("format"))
        names = Names({"contract": set(contracts), "link": {*SHARED_LINKS, "database"}})
        schedule: Schedule = SCHEDULE.parse(top, names)
        if needs_steps and not schedule.steps:
            raise Problem(top.key_lines.get("steps", top.line), "the schedule has no steps")
        names.declared |= {"server": set(schedule.servers), "conversation": set(schedule.conversations)}
        names.check()
        _check_steps(schedule)
        _check_points(schedule, top)
    except Problem as problem:
        raise InputError(f"{origin}:{problem.line}: {problem.cause}") from None
    effects, barriers = (frozenset(names.declared.get(kind, ())) for kind in ("effect", "barrier"))
    return replace(schedule, effects=effects, barriers=barriers)


def check_format(node: Node | None) -> None:
    """Comes first: a newer format may use keys that would otherwise be reported as mistakes."""
    if isinstance(node, Scalar) and re.fullmatch(r"[0-9]+(\.[0-9]+)?", node.text) and float(node.text) > FORMAT:
        raise Problem(node.line, newer_format(node.text[:20], FORMAT))


def _check_steps(schedule: Schedule) -> None:
    total = 0
    consumers = {step.observer for step in schedule.all_steps() if isinstance(step, steps.Connect) and step.client}
    made = {step.name for step in schedule.all_steps() if isinstance(step, steps.Create | steps.Fork)}
    for step, times in schedule.plays():
        total += times
        if total > MAX_STEPS:
            raise Problem(step.line, f"more steps than the limit of {MAX_STEPS:,}, counting 'times'")
        if isinstance(step, steps.ApiStep) and step.via and step.via not in consumers:
            raise Problem(
                step.line,
                f"'via' needs an observer that is a client ({' or '.join(steps.CLIENTS)}); {step.via!r} is not",
            )
        if isinstance(step, steps.Deafen) and step.observer in consumers:
            raise Problem(
                step.line, f"{step.observer!r} is a client, which cannot be deafened; degrade its link instead"
            )
        if isinstance(step, steps.Cut) and step.inside and step.link == "database" and schedule.breaks("database"):
            raise Problem(step.line, "only an observer's link has frames to cut inside")
        if isinstance(step, steps.Webhook) and not any(server.webhook for server in schedule.servers.values()):
            raise Problem(step.line, "'webhook' needs a server with 'webhook: true'")
        if isinstance(step, steps.Mcp) and not schedule.mcp_users:
            raise Problem(step.line, f"'mcp' {_NEEDS_MCP}")
        if isinstance(step, steps.Standalone) and schedule.needs_server:
            raise Problem(step.line, "'standalone' runs with no server, so it goes only with 'layers'")
        if isinstance(step, steps.Fork) and not schedule.conversations[step.name].later:
            raise Problem(step.line, f"{step.name!r} already exists when it is forked; declare it with 'create: later'")
        if step.conversation and schedule.conversations[step.conversation].later and step.conversation not in made:
            raise Problem(
                step.line, f"{step.conversation!r} is declared 'create: later', and no step creates or forks it"
            )


def _check_points(schedule: Schedule, top: Pairs) -> None:
    entries = top.values.get("when")
    if not isinstance(entries, Items):
        return
    seen, released = set(), {step.barrier for step in schedule.all_steps() if isinstance(step, steps.Release)}
    for when, node in zip(schedule.when, entries.items, strict=True):
        if when.key in seen:
            raise Problem(node.line, f"a second 'when' at {when.at}; put all its steps in one 'do'")
        seen.add(when.key)
        if when.since and when.since not in released:
            raise Problem(node.line, f"{when.at} counts from {when.since!r}, which no step releases")
        if when.at.startswith("webhook/") and not any(server.webhook for server in schedule.servers.values()):
            raise Problem(node.line, f"{when.at} needs a server with 'webhook: true'")
        if when.at.startswith("mcp/") and not schedule.mcp_users:
            raise Problem(node.line, f"{when.at} {_NEEDS_MCP}")
