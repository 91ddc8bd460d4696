"""Steps that open, close and deafen observers."""

import json
import uuid

from lab.agents.optional.surface import ReleasedClients
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.sessions.observers import Observer
from lab.conductor.step_context import StepContext
from lab.conductor.steps.links import restore
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.errors import Blocked
from lab.history.records import FaultInjected
from lab.hosts.processes.launch import log_tail
from lab.schedule import steps
from peers.clients.program import Program

_CLIENT_START_S = 120


async def connect(context: StepContext, step: steps.Connect) -> None:
    """Connect an observer, and wait until the server has subscribed it, unless the lab itself is in the way."""
    bench, server = context.bench, context.server
    observer = bench.observers[step.observer]
    conversation = context.conversation if step.conversation else observer.conversation
    transport = step.transport or observer.stream.name
    if step.transport:
        observer.client = step.client
    if isinstance(step.after, int) and bench.setup.adapter.capabilities.stream(transport).resumes_by != "cursor":
        raise Blocked(f"observer {observer.name!r} is on the {transport} socket, which has no numbered cursor")
    await _leave(context, observer)
    link = bench.links[observer.name]
    if link.cut_by:
        await restore(link)
    if observer.client:
        await _attach(context, observer, conversation)
        return
    socket = observer.open(conversation, server, transport, step.after, link.port)
    bench.nursery.start_soon(socket.run)

    def held() -> bool:
        return link.silent or bench.holds(server) or bool(bench.points.holding(f"frame/{observer.name}/"))

    timer = bench.clock.stopwatch("connect", step.within_s, conversation.name)
    await bench.clock.until(lambda: socket.opened or socket.closed or held(), step.within_s)
    if not held():
        await bench.flush(socket, server)
    context.issued.set()

    def subscribed() -> bool:
        """Return whether it is subscribed. A WebSocket may be accepted sooner, so its first frame tells."""
        return bool(socket.frames or socket.closed or held() or (transport == "sse" and socket.opened))

    # The first frame may wait for the conversation's lock, which a running tool holds.
    await bench.clock.until(
        lambda: subscribed() or "effect" in bench.work.kinds_of(conversation.name),
        GRACE_S if conversation.busy else step.within_s,
    )
    if not (subscribed() or conversation.busy):
        timer.stop(False, observer.name)
    if socket.closed and socket.closed.how == "refused" and socket.closed.code in (403, 404):
        raise Blocked(f"this target has no {transport} socket (its handshake gave {socket.closed.code})")
    if step.after == "live":
        observer.skip_the_past()


async def _attach(context: StepContext, observer: Observer, conversation: Conversation) -> None:
    bench, client = context.bench, context.bench.setup.clients[observer.client or ""]
    folder = bench.scratch / f"c{list(bench.observers).index(observer.name)}"
    log = bench.setup.folder.client_log(observer.name)
    argv = [*client.argv, f"http://127.0.0.1:{bench.links[observer.name].port}", conversation.id]
    program = Program(bench.confined(argv, folder), bench.client_environment(client.installed_in, folder), folder, log)
    consumer = observer.attach(conversation, context.server, client, program)
    bench.nursery.start_soon(consumer.run)
    context.issued.set()
    await bench.clock.until(lambda: consumer.opened or consumer.closed, max(context.step.within_s, _CLIENT_START_S))
    if not consumer.opened:
        why = consumer.closed.reason if consumer.closed and consumer.closed.how == "failed" else log_tail(log)
        raise Blocked(f"the client {client.label} did not attach: {why[:300]}")


async def inject(context: StepContext, step: steps.Inject) -> None:
    """Queue a frame to go out to an observer ahead of the next one."""
    observer = context.bench.observers[step.observer]
    usual = context.bench.setup.adapter_as(ReleasedClients).unknown_event(str(uuid.uuid4()))
    body = usual if step.body is None else observer.conversation.expand_json(step.body)
    observer.to_inject.append(json.dumps(body))


async def disconnect(context: StepContext, step: steps.Disconnect) -> None:
    await _leave(context, context.bench.observers[step.observer])


async def deafen(context: StepContext, step: steps.Deafen) -> None:
    observer = context.bench.observers[step.observer]
    if not (observer.socket and observer.connected):
        raise Blocked(f"`{step.source}` did not land: the observer is not connected")
    observer.socket.deafen()
    context.bench.clock.record(FaultInjected("deafen", observer.name, observer.stream.name, observer.conversation.name))


async def _leave(context: StepContext, observer: Observer) -> None:
    if socket := observer.socket:
        socket.leave()
        await context.bench.clock.until(lambda: socket.closed, PATIENCE_S)
