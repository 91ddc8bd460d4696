"""After something that should end work, look at whether it did."""

from collections.abc import Callable

import trio

from lab.conductor.bench import Bench
from lab.conductor.clock import GRACE_S, PATIENCE_S
from lab.conductor.conversations import Conversation
from lab.conductor.servers import Server
from lab.schedule.steps import Request
from lab.targets.openhands import api
from peers.clients.records import CallEnded
from witnesses.records import SeenProcess


async def after_call(
    bench: Bench, server: Server, conversation: Conversation | None, op: str, ended: CallEnded
) -> None:
    owner = conversation.root.name if conversation else None
    answered_ok = ended.outcome == "ok"
    if op == "bash" and answered_ok and api.bash_timed_out(ended.body):
        entries = bench.clock.journal.entries
        since = trio.current_time() - (entries[-1].t - entries[ended.call - 1].t)

        def spawned(each: SeenProcess) -> bool:
            return each.role != "multiplexer" and not each.conversation and each.age_s <= trio.current_time() - since

        await await_gone(bench, server, "timeout", spawned, call=ended.call)
    elif conversation and op == "interrupt" and answered_ok:
        await await_gone(
            bench,
            server,
            "interrupt",
            lambda each: each.role == "command" and each.conversation == owner,
            conversation=conversation,
            call=ended.call,
        )
    elif conversation and ((op == "delete" and answered_ok) or (op == "create" and (ended.status or 0) >= 400)):
        await await_gone(
            bench, server, op, lambda each: each.conversation == owner, conversation=conversation, call=ended.call
        )
        bench.read_storage(conversation)
        if op == "delete":
            _search_storage(bench, conversation, ended.call)


def _search_storage(bench: Bench, deleted: Conversation, call: int) -> None:
    """What was also said in another conversation may rightly be anywhere, and a fork rightly keeps its copy."""
    others = [each for each in bench.conversations.values() if each is not deleted]
    texts = {text for text in deleted.said if text.strip() and not any(text in each.said for each in others)}
    folders = [bench.setup.folder.storage, *(server.folder for server in bench.servers.values())]
    forks = _forks_by_request(bench)
    spared = {bench.folder_of(each) for each in others if not each.deleted}
    spared |= {server.overlay for server in bench.servers.values()}
    bench.storage.search(deleted.name, call, set() if forks else texts, folders, spared)


def _forks_by_request(bench: Bench) -> bool:
    """Whether the server may hold a fork that the schedule has not declared."""
    requests = (step.route for step in bench.setup.schedule.all_steps() if isinstance(step, Request))
    return any(api.is_fork(route) for route in requests)


async def await_gone(
    bench: Bench,
    server: Server,
    occasion: str,
    doomed: Callable[[SeenProcess], bool],
    *,
    conversation: Conversation | None = None,
    call: int | None = None,
) -> None:
    """Give the doomed processes, and the conversation's open work, time to go. Then take a census."""
    began, name = trio.current_time(), conversation.name if conversation else None
    work = {seq for seq, (owner, _) in bench.open_work.items() if owner == name}
    gone = False

    async def done() -> bool:
        nonlocal gone
        sight = bench.look(server)
        left = {each.pid for each in sight.processes if doomed(each)}
        gone = not left and not work & bench.open_work.keys()
        return gone or (trio.current_time() - began > GRACE_S and not left & sight.runnable)

    watch = bench.clock.stopwatch("gone", GRACE_S, name)
    with trio.move_on_after(2 * PATIENCE_S):
        await bench.clock.poll(done, every_s=0.03)
    watch.stop(gone, occasion, ref=call)
    bench.census(server, occasion, name, call)
