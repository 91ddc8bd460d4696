"""Steps that open, close and deafen observers."""

from lab.conductor.clock import GRACE_S, PATIENCE_S
from lab.conductor.observers import Observer
from lab.conductor.steps.links import restore
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.history.records import FaultInjected
from lab.schedule import steps
from lab.targets.openhands import storage


async def connect(turn: Turn, step: steps.Connect) -> None:
    """Returns once the server has subscribed the observer, unless the lab itself is in the way of that."""
    bench, server = turn.bench, turn.server
    observer = bench.observers[step.observer]
    conversation = turn.conversation if step.conversation else observer.conversation
    transport = step.transport or observer.transport
    if transport == "legacy" and isinstance(step.after, int):
        raise Blocked(f"observer {observer.name!r} is on the legacy socket, which has no numbered cursor")
    await _leave(turn, observer)
    link = bench.links[observer.name]
    if link.cut_by:
        await restore(link)
    socket = observer.open(conversation, server, transport, step.after, link.port)
    bench.nursery.start_soon(socket.run)

    def held() -> bool:
        return link.silent or bench.holds(server) or bool(bench.points.holding(f"frame/{observer.name}/"))

    watch = bench.clock.stopwatch("connect", step.within_s, conversation.name)
    await bench.clock.until(lambda: socket.opened or socket.closed or held(), step.within_s)
    if not held():
        await bench.flush(socket, server)
    turn.issued.set()
    # The first frame waits for the conversation's lock, which a running tool holds.
    await bench.clock.until(
        lambda: socket.frames or socket.closed or held() or "effect" in bench.work_of(conversation),
        GRACE_S if conversation.busy else step.within_s,
    )
    if not (socket.frames or socket.closed or held() or conversation.busy):
        watch.stop(False, observer.name)
    if socket.closed and socket.closed.how == "refused" and socket.closed.code in (403, 404):
        raise Blocked(f"this target has no {transport} socket (its handshake gave {socket.closed.code})")
    if step.after == "live":
        observer.skip_to(len(storage.list_events(bench.folder_of(conversation))))


async def disconnect(turn: Turn, step: steps.Disconnect) -> None:
    await _leave(turn, turn.bench.observers[step.observer])


async def deafen(turn: Turn, step: steps.Deafen) -> None:
    observer = turn.bench.observers[step.observer]
    if not (observer.socket and observer.connected):
        raise Blocked(f"`{step.source}` did not land: the observer is not connected")
    observer.socket.deafen()
    turn.bench.clock.record(FaultInjected("deafen", observer.name, observer.transport, observer.conversation.name))


async def _leave(turn: Turn, observer: Observer) -> None:
    if socket := observer.socket:
        socket.leave()
        await turn.bench.clock.until(lambda: socket.closed, PATIENCE_S)
