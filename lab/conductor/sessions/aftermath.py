"""After something that should end work, look at whether it did."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.conductor.waiting.idleness import until_idle
from lab.history.kinds import RUN_OPS, Occasion, Op
from lab.oracles.shared.subagents import subagent_periods
from lab.schedule.steps import Request
from lab.translate import translate
from peers.clients.records import CallEnded
from peers.provider.records import ProviderSent
from witnesses.records import SeenProcess

_TURNS = (*RUN_OPS, "reject")


async def after_call(bench: Bench, server: Server, conversation: Conversation | None, op: Op, ended: CallEnded) -> None:
    owner = conversation.root.name if conversation else None
    answered_ok = ended.outcome == "ok"
    see_gone = partial(await_gone, bench, server, conversation=conversation, call=ended.call)
    if op == "bash" and answered_ok and bench.setup.traffic.timed_out(ended.body):
        entries = bench.clock.journal.entries
        since = trio.current_time() - (entries[-1].t - entries[ended.call - 1].t)

        def spawned(each: SeenProcess) -> bool:
            return each.role != "multiplexer" and not each.conversation and each.age_s <= trio.current_time() - since

        await await_gone(bench, server, "timeout", spawned, call=ended.call)
    elif conversation and op == "hangup" and answered_ok:  # so that the agent learns of it before a peer is released
        await until_idle(bench, server, lambda: False)
    elif conversation and op in _TURNS and bench.setup.turns_are_calls and bench.points.holding("", conversation.name):
        await until_idle(bench, server, lambda: False)  # likewise
    elif conversation and op == "interrupt" and answered_ok:
        if (feed := conversation.feeds.get(server.name)) and feed.activity.stops_later:
            await bench.clock.until(lambda: not (feed.live and feed.activity.in_run), PATIENCE_S)
        await see_gone("interrupt", lambda each: each.role == "command" and each.conversation == owner)
    elif conversation and ((op == "delete" and answered_ok) or (op == "create" and not (answered_ok or ended.error))):
        await see_gone("delete" if op == "delete" else "create", lambda each: each.conversation == owner)
        bench.read_storage(conversation)
        if op == "delete":
            _search_storage(bench, conversation, ended.call)


async def after_subagents(bench: Bench, conversation: Conversation) -> None:
    """Wait for the processes that were started while a sub-agent was at work to go."""
    entries, server = bench.clock.journal.entries, bench.home_of(conversation)
    began = trio.current_time() - entries[-1].t

    def started_in(periods: Sequence[tuple[float, float]], each: SeenProcess) -> bool:
        started_t = trio.current_time() - began - each.age_s
        return each.conversation == conversation.root.name and any(a < started_t < b for a, b in periods)

    # The sub-agents' periods take reading the whole run, and as a rule no process is younger than the first tool call.
    call_times = (each.t for each in entries if isinstance(each.record, ProviderSent) and each.record.calls)
    since_first_call = [(next(call_times, math.inf), math.inf)]
    periods = []
    if any(started_in(since_first_call, each) for each in bench.look(server).processes):
        periods = subagent_periods(translate(entries, bench.setup.adapter), conversation.name)
    await await_gone(bench, server, "subagent", partial(started_in, periods), conversation=conversation)


def _search_storage(bench: Bench, deleted: Conversation, call: int) -> None:
    """Search for a deleted conversation's texts, except those that another also said or that a fork may keep."""
    others = [each for each in bench.conversations.values() if each is not deleted]
    texts = {text for text in deleted.said if text.strip() and not any(text in each.said for each in others)}
    folders = [bench.setup.folder.storage, *(server.folder for server in bench.servers.values())]
    forks = _forks_by_request(bench, deleted)
    spared = {bench.setup.folder_of(each.id) for each in others if not each.deleted and bench.setup.storage}
    spared |= {server.overlay for server in bench.servers.values()}
    bench.storage.search(deleted.name, call, set() if forks else texts, folders, spared)


def _forks_by_request(bench: Bench, conversation: Conversation) -> bool:
    """Return whether the server may hold a fork that the schedule has not declared."""
    requests = (step.route for step in bench.setup.schedule.all_steps() if isinstance(step, Request))
    asked = (route.replace("${conversation}", conversation.id).split(maxsplit=1) for route in requests)
    operations = (bench.setup.traffic.classify(method, path, None) for method, path in asked)
    return any(operation and operation.op == "fork" for operation in operations)


async def await_gone(
    bench: Bench,
    server: Server,
    occasion: Occasion,
    should_end: Callable[[SeenProcess], bool],
    *,
    conversation: Conversation | None = None,
    call: int | None = None,
) -> None:
    """Give the processes that should end, and the conversation's open work, time to go. Then take a census."""
    began, name = trio.current_time(), conversation.name if conversation else None
    work = {seq for seq, (owner, _) in bench.work.open.items() if owner == name}
    gone = False

    async def done() -> bool:
        nonlocal gone
        sight = bench.look(server)
        left = {each.pid for each in sight.processes if should_end(each)}
        gone = not left and not work & bench.work.open.keys()
        return gone or (trio.current_time() - began > GRACE_S and not left & sight.runnable)

    timer = bench.clock.stopwatch("gone", GRACE_S, name)
    with trio.move_on_after(2 * PATIENCE_S):
        await bench.clock.poll(done, every_s=0.05)
    timer.stop(gone, occasion, ref=call)
    bench.census(server, occasion, name, call)
