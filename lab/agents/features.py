"""Features: the words in which an adapter's abilities meet what contracts and schedules need."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import get_args

from lab.agents.optional import packaging, storage, surface
from lab.agents.protocol import Agent, Call, Effect, Shell
from lab.errors import Blocked, InputError
from lab.history.capabilities import Capabilities, Declared, Key
from lab.history.kinds import OPS
from lab.hosts.confining.pid1 import why_no_pid1
from lab.hosts.processes.wall_clock import why_no_jumps
from lab.schedule import model, steps
from lab.schedule.catalog import SHIPPED, Scenario, shipped
from lab.verdicts.contracts import contracts
from lab.verdicts.results import Skipped
from peers.provider.quirks import QUIRKS, STREAM_ONLY

_POWERS = {
    "shell": Shell,
    "storage": storage.Storage,
    "leases": storage.Leases,
    "database": storage.Databases,
    "replicas": storage.Databases,
    "code": packaging.PythonCode,
    "views": surface.Views,
    "webhooks": surface.Webhooks,
    "clients": surface.ReleasedClients,
    "surface": surface.Surface,
}
_KEYS = {key: "settings" if key == "with" else key for key in get_args(Key)}
_IN_WORDS = {
    "http": "an HTTP API",
    "shell": "a shell",
    "unasked-tools": "tools that run with no approval",
    "service": "a `tool` that calls the lab's service",
    "named-approvals": "approvals that name their call",
    "slow-disk": "a storage whose writes can be held",
    "hangup": "turns that can be hung up on",
}
# Features that will do in the place of one that a step needs. A contract takes no such stand-in.
_WILL_DO = {"history": "transcript", "interrupt": "hangup", "shell": "service"}
_COMMAND = "COMMAND"
_PLAIN = model.Conversation()
_OWN_WORDS = "the routes, variables, tools or locks that it was written for"


def declared(adapter: Agent) -> Declared:
    """Return what an adapter can do. Where it has no `create`, the first message makes a conversation."""
    capabilities = adapter.capabilities
    features: set[str] = {"create", *capabilities.ops, *capabilities.keys, *capabilities.dialects}
    features |= {word for kind in capabilities.streams for word in ("stream", kind.name, kind.resumes_by) if word}
    features |= {name for name, protocol in _POWERS.items() if isinstance(adapter, protocol)}
    features |= {*capabilities.features, capabilities.speaks}
    if capabilities.survives_restart:
        features.add("restart")
    if not capabilities.always_asks:
        features.add("unasked-tools")
    if adapter.service:
        features.add("service")
    if {"answers", "history"} <= features:  # its history is text in some form of its own, and no log of events
        features ^= {"history", "transcript"}
    return _with_shell(adapter, capabilities, features)


def declared_by_nobody(adapter: Agent) -> Declared:
    """Return what `serve` declares. Its agent is out of reach, and `adapter` only lends the shape of a tool call."""
    return _with_shell(adapter, Capabilities(ops=(), harmless_tools=adapter.capabilities.harmless_tools), set())


def _with_shell(adapter: Agent, capabilities: Capabilities, features: set[str]) -> Declared:
    tool, names = _shell_in(adapter.effect_call(_COMMAND)) if isinstance(adapter, Shell) else ("", [])
    return Declared(
        capabilities=capabilities, features=tuple(sorted(features)), shell_tool=tool, shell_arguments=tuple(names)
    )


def shell_among(adapter: Agent, offered: Sequence[str]) -> tuple[str, list[str]] | None:
    """Return the shell that an adapter picks from a request's tools, which it may not know beforehand."""
    with contextlib.suppress(Blocked):
        if isinstance(adapter, Shell):
            return _shell_in(adapter.tool_call(Effect(command=_COMMAND), offered))
    return None


def _shell_in(call: Call) -> tuple[str, list[str]]:
    """Return a call's tool and the names of its arguments, beginning with the one that holds the command."""
    tool, arguments = call
    if _COMMAND not in arguments.values():
        raise InputError(f"an adapter's `effect_call` must pass the command as one argument, and gave {call!r:.200}")
    return tool, sorted(arguments, key=lambda name: arguments[name] != _COMMAND)


def lacking(scenario: Scenario, adapter: Agent) -> str | None:
    """Return why the adapter cannot play a scenario."""
    features = set(declared(adapter).features)
    needs = set(_needs(scenario.schedule, features))
    if len(scenario.schedule.servers) > 1 and "replicas" not in features:
        needs.add("leases")
    missing = [_IN_WORDS.get(name, name) for name in sorted(needs - features)]
    is_own = adapter.data == SHIPPED or scenario.name.startswith(f"{adapter.name}/")
    if not is_own and _is_native(scenario.schedule) and scenario.name in shipped():
        missing.append(_OWN_WORDS)
    return f"it needs {', '.join(missing)}, which the adapter {adapter.name!r} lacks" if missing else None


def playable(scenarios: Iterable[Scenario], adapter: Agent) -> tuple[list[Scenario], list[Skipped]]:
    """Split scenarios into kept and skipped. One that was named is always kept, so that its run is blocked."""
    kept, skipped = [], []
    for scenario in scenarios:
        reason = None if scenario.named else lacking(scenario, adapter) or _beyond_the_machine(scenario)
        if not (reason or scenario.named):
            reason = unfit_reply(scenario.schedule, partial(dialect_of, adapter=adapter), streams=True)
        if reason:
            skipped.append(Skipped(scenario.name, reason))
        else:
            kept.append(scenario)
    return kept, skipped


def unfit_reply(schedule: model.Schedule, dialect_of: Callable[[model.Conversation], str], streams: bool) -> str | None:
    """Return why the model cannot give one of a schedule's replies, to an agent that asks it in that way."""
    quirks = [(each.quirk, spec) for spec in schedule.conversations.values() for each in spec.replies if each.quirk]
    for quirk, spec in quirks:
        if dialect_of(spec) not in QUIRKS[quirk].dialects:
            return f"the quirk {quirk!r} does not fit {dialect_of(spec)}, which the agent speaks"
    needs_stream = any(quirk in STREAM_ONLY for quirk, _ in quirks) or any("/chunk/" in e.at for e in schedule.when)
    return "it needs a streamed reply, and the agent asks for none" if needs_stream and not streams else None


def _beyond_the_machine(scenario: Scenario) -> str | None:
    if scenario.schedule.has(steps.ClockJump) and (reason := why_no_jumps()):
        return reason
    return why_no_pid1() if any(server.pid1 for server in scenario.schedule.servers.values()) else None


def _is_native(schedule: model.Schedule) -> bool:
    """Return whether a schedule holds words that only one server knows, or expects a call to wait as it does there."""
    specs = schedule.conversations.values()
    own_agent = any(spec.settings or any(use.tool for use in spec.uses) for spec in specs)
    own_server = any(server.env or server.target for server in schedule.servers.values())
    expects_a_wait = any(isinstance(step, steps.Expect) and step.claims.pending for step in schedule.all_steps())
    return own_server or expects_a_wait or schedule.has(steps.Direct) or own_agent or bool(schedule.code_points)


def _needs(schedule: model.Schedule, has: Collection[str]) -> Iterator[str]:
    def or_its_stand_in(feature: str) -> str:
        return _WILL_DO[feature] if feature not in has and _WILL_DO.get(feature) in has else feature

    for contract in schedule.exercises:
        if contract in contracts():
            yield from contracts()[contract].needs
    for spec in schedule.conversations.values():
        yield from (key for key, name in _KEYS.items() if getattr(spec, name) != getattr(_PLAIN, name))
        if spec.dialect != _PLAIN.dialect:
            yield spec.dialect
        if spec.confirm != _PLAIN.confirm:
            yield "approve"
        if any(reply.actor for reply in spec.replies):
            yield "actors"
        if spec.uses and spec.confirm == "never":
            yield "unasked-tools"
        if any(use.shell or use.secret or use.via in ("terminal", "file") for use in spec.uses):
            yield "shell"
        if any(use.fails for use in spec.uses):
            yield or_its_stand_in("shell")
        if any(use.answer or (use.effect and "answers" in has) for use in spec.uses):
            yield "service"
    if schedule.mcp_users:
        yield "mcp"
    if schedule.breaks("api") or schedule.has(steps.Direct):
        yield "http"
    if schedule.breaks("database") and "answers" not in has:  # there, it is the first address that is allowed
        yield "database"
    if any(server.webhook for server in schedule.servers.values()):
        yield "webhooks"
    if schedule.needs_probe:
        yield "storage"
    if schedule.code_points:
        yield "code"
    if any(when.at.startswith("update/") for when in schedule.when):
        yield "turns"
    for step in schedule.all_steps():
        yield from map(or_its_stand_in, _step_needs(step))


def _step_needs(step: steps.Step) -> Iterator[str]:
    if step.verb in OPS:
        yield step.verb
    match step:
        case steps.ProcessStep(verb="kill" | "stop") | steps.PowerLoss():
            yield "restart"
        case steps.Approve(stale=True):
            yield "named-approvals"
        case steps.Disk(damage="slow"):
            yield "slow-disk"
        case steps.Disk():
            yield "storage"
        case steps.ReadHistory(every_way=True):
            yield "views"
        case steps.Inject() | steps.Connect(client=str()):
            yield "clients"
        case steps.Connect(transport=transport, after=after):
            yield transport or "stream"
            if isinstance(after, int):
                yield "cursor"
        case steps.Serverless() | steps.Routes() | steps.CompareApi():
            yield "surface"


def dialect_of(spec: model.Conversation, adapter: Agent) -> str:
    """Return a conversation's dialect, or the adapter's first if it does not speak that one."""
    dialects = adapter.capabilities.dialects
    return spec.dialect if spec.dialect in dialects else dialects[0]
