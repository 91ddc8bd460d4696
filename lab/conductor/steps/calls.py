"""Steps that call the server. Whatever comes back is an observation, and the schedule goes on."""

from dataclasses import replace
from typing import cast

import trio

from lab.agents.optional.surface import Views
from lab.agents.session import HttpRequest
from lab.conductor.bench import Bench
from lab.conductor.sessions.calling import call, invoke
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.sessions.feed import Feed
from lab.conductor.sessions.settings_check import check_settings
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.conductor.waiting.idleness import until_saved
from lab.conductor.waiting.settling import ConversationWaiter
from lab.errors import Blocked
from lab.history.kinds import Op
from lab.history.records import ConversationDeclared
from lab.hosts.confining.files import write_beneath
from lab.schedule import steps
from peers.clients.socket import Socket

_MAX_PAGES = 10_000


async def command(context: StepContext, step: steps.ApiStep) -> None:
    if step.verb == "interrupt":
        await _interrupt(context)
    else:
        await invoke(context, context.conversation, cast(Op, step.verb))


async def approve(context: StepContext, step: steps.Approve) -> None:
    await invoke(context, context.conversation, "approve", "stale" if step.stale else "")


async def approve_unasked(bench: Bench, conversation: Conversation) -> None:
    """Approve whatever an agent asks about of its own accord, for as long as the run lasts."""
    step = steps.Approve(verb="approve", source="approve", conversation=conversation.name)
    waiter, approvals = ConversationWaiter(bench, conversation), 0
    while await bench.clock.until(waiter.owes_approval):
        if (approvals := approvals + 1) > 2 * conversation.calls_made:
            raise Blocked("the agent seems to ask for approvals of calls that the model never made; look at `waiting`")
        await until_saved(bench, bench.home_of(conversation))
        if waiter.owes_approval():
            await invoke(StepContext(bench, step, "approvals"), conversation, "approve")


async def _interrupt(context: StepContext) -> None:
    """Cancel a run. With no operation for that, a cancel is the client going away."""
    bench, conversation = context.bench, context.conversation
    if "interrupt" not in bench.setup.adapter.capabilities.ops:
        await invoke(context, conversation, "hangup")
    elif bench.setup.turns_are_calls and bench.points.holding("", conversation.name):
        # It may rightly answer only once its tool has, and that is for a later step to release. A wait for the model
        # is given the time to show as a stall.
        within_s = GRACE_S if bench.points.holding("effect/", conversation.name) else PATIENCE_S + GRACE_S
        done = trio.Event()

        async def ask() -> None:
            await invoke(context, conversation, "interrupt")
            done.set()

        bench.nursery.start_soon(ask)
        with trio.move_on_after(within_s):
            await context.answered.wait()
        if context.answered.is_set():
            await done.wait()
    else:
        await invoke(context, conversation, "interrupt")


async def send(context: StepContext, step: steps.Send) -> None:
    conversation = context.conversation
    text = conversation.message(step.text, step.size_bytes)
    [*_, ended] = await invoke(context, conversation, "send" if step.verb == "send" and not step.via else "queue", text)
    if step.via and step.verb == "send" and ended.outcome == "ok":  # clients send and run by two calls
        await invoke(context, conversation, "run")


async def confirm(context: StepContext, step: steps.Confirm) -> None:
    await invoke(context, context.conversation, "confirm", step.policy)


async def read_history(context: StepContext, step: steps.ReadHistory) -> None:
    pages = await invoke(context, context.conversation, "history", page_size=step.page_size)
    if step.every_way:
        setup = context.bench.setup
        answers = (setup.adapter.read_answer("history", page.body) for page in pages if page.outcome == "ok")
        views, events = setup.adapter_as(Views), [event for answer in answers for event in answer.events or ()]
        for view in views.every_view(context.conversation.id, events):
            await _read_view(context, views, view)
        await invoke(context, context.conversation, "history", page_size=step.page_size)


async def _read_view(context: StepContext, views: Views, first: HttpRequest) -> None:
    asked: HttpRequest | None = first
    follows, paths = None, set[str]()
    while asked and asked.path not in paths and len(paths) < _MAX_PAGES:
        paths.add(asked.path)
        ended = await call(context, context.conversation, asked, follows=follows)
        asked, follows = views.next_page(first, ended.body) if ended.outcome == "ok" else None, ended.call


async def create(context: StepContext, step: steps.Create) -> None:
    bench, conversation = context.bench, context.bench.conversations[step.name]
    await check_settings(context, conversation)
    if not conversation.declared:
        _write_files(conversation)
        conversation.model_key = str(conversation.spec.llm.get("api_key", conversation.model_key))
        declare(context, conversation)
    if conversation.deleted:
        await _leave_the_deleted(context, conversation)
    [*_, ended] = await invoke(context, conversation, "create")
    if ended.outcome == "ok":
        conversation.id = bench.setup.adapter.read_answer("create", ended.body).conversation_id or conversation.id
        conversation.deleted = False
        await bench.feed(conversation, context.server)


async def _leave_the_deleted(context: StepContext, conversation: Conversation) -> None:
    """Close a deleted conversation's silent sockets, and forget its cursors, which mean nothing in the new one."""
    observers = [each for each in context.bench.observers.values() if each.conversation is conversation]
    sockets: list[Feed | Socket] = [*conversation.feeds.values(), *(e.socket for e in observers if e.socket)]
    for socket in sockets:
        socket.leave()
    await context.bench.clock.until(lambda: all(socket.closed for socket in sockets), PATIENCE_S)
    conversation.published.clear()
    for observer in observers:
        observer.forget()


async def fork(context: StepContext, step: steps.Fork) -> None:
    source, new = context.conversation, context.bench.conversations[step.name]
    if not new.declared and new is not source:
        new.source, new.model_key, new.home = source, source.model_key, context.server.name
        new.spec = replace(source.spec, strict=new.spec.strict)  # its replies are already its own
        declare(context, new)
    [*_, ended] = await invoke(context, source, "fork", new.id)
    if ended.outcome == "ok":
        new.id = context.bench.setup.adapter.read_answer("fork", ended.body).conversation_id or new.id
        context.bench.read_storage(new)
        await context.bench.feed(new, context.server)


def declare(context: StepContext, conversation: Conversation) -> None:
    spec, setup = conversation.spec, context.bench.setup
    patience = setup.settings.patience(spec)
    configuration = setup.settings.configuration(context.server.target, spec)
    conversation.declared, conversation.pending.wants_title = True, configuration.titles
    context.bench.clock.record(
        ConversationDeclared(
            conversation=conversation.name,
            id=conversation.id,
            confirm=spec.confirm,
            terminal=spec.terminal if "terminal" in setup.adapter.capabilities.keys else "",
            stuck_detection=spec.stuck_detection,
            attempts=patience.attempts,
            timeout_s=patience.timeout_s,
            backoff_s=patience.backoff_s,
            model_key=conversation.model_key,
            secrets=dict(spec.secrets),
            workspace=str(conversation.root.workspace),
            forked_from=conversation.source.name if conversation.source else None,
            configuration=configuration,
        )
    )


def _write_files(conversation: Conversation) -> None:
    conversation.workspace.mkdir(exist_ok=True)
    for name, text in conversation.spec.files.items():
        path = conversation.workspace / name
        try:
            write_beneath(conversation.workspace.parent, path, conversation.expand(text, file=name).encode())
        except OSError as error:
            raise Blocked(f"cannot write the file {name!r} of {conversation.name!r}: {error.strerror}") from None
