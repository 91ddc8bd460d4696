"""Steps that call the server. Whatever comes back is an observation, and the schedule goes on."""

from dataclasses import replace

from lab.conductor.calling import call
from lab.conductor.clock import PATIENCE_S
from lab.conductor.conversations import Conversation
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.history.records import ConversationDeclared, Expected
from lab.hosts.files import write_beneath
from lab.schedule import steps
from lab.targets.openhands import api, settings
from lab.targets.openhands.views import every_view
from lab.targets.openhands.wire import load, read_event

_MAX_PAGES = 10_000


async def command(turn: Turn, step: steps.ApiStep) -> None:
    await call(turn, turn.conversation, api.command(step.verb, turn.conversation.id))


async def send(turn: Turn, step: steps.Send) -> None:
    conversation = turn.conversation
    text = conversation.message(step.text, step.size_bytes)
    ended = await call(turn, conversation, api.message(conversation.id, text, run=step.verb == "send" and not step.via))
    if step.via and step.verb == "send" and ended.outcome == "ok":  # clients send and run by two calls
        await call(turn, conversation, api.command("run", conversation.id))


async def confirm(turn: Turn, step: steps.Confirm) -> None:
    await call(turn, turn.conversation, api.confirm(turn.conversation.id, step.policy))


async def read_history(turn: Turn, step: steps.ReadHistory) -> None:
    whole = api.history(turn.conversation.id, step.page_size)
    pages = await _read_pages(turn, whole)
    if step.every_way:
        items = (item for page in pages for item in api.saved_events(load(page))[0])
        for view in every_view(turn.conversation.id, list(filter(None, map(read_event, items)))):
            await _read_pages(turn, view)
        await _read_pages(turn, whole)


async def _read_pages(turn: Turn, first: api.ApiRequest) -> list[str]:
    asked, follows, cursors, pages = first, None, set(), []
    for _ in range(_MAX_PAGES):
        ended = await call(turn, turn.conversation, asked, follows=follows)
        pages.append(ended.body)
        cursor = api.next_page(ended.body)
        if ended.outcome != "ok" or not cursor or cursor in cursors:
            break
        cursors.add(cursor)
        asked, follows = api.at_page(first, cursor), ended.call
    return pages


async def request(turn: Turn, step: steps.Request) -> None:
    conversation = turn.conversation
    method, path = conversation.expand(step.route).split(maxsplit=1)
    asked = api.request_with(method, path, conversation.expand_json(step.body))
    about = conversation if conversation.id in path else None
    ended = await call(turn, about, asked, needs_route=step.status is None)
    if step.status:
        seen = str(ended.status or f"none ({ended.error})")
        name = about.name if about else None
        turn.bench.clock.record(Expected(f"answer to {step.route}", name, str(step.status), seen, ended.call))


async def create(turn: Turn, step: steps.Create) -> None:
    bench, conversation = turn.bench, turn.bench.conversations[step.name]
    if not conversation.declared:
        _write_files(conversation)
        conversation.model_key = str(conversation.spec.llm.get("api_key", conversation.model_key))
        declare(turn, conversation)
    if conversation.deleted:
        await _leave_the_deleted(turn, conversation)
    spec = conversation.spec
    body = settings.create_body(
        turn.server.target,
        spec,
        conversation_id=conversation.id,
        workspace=conversation.workspace,
        provider_url=bench.provider_url(conversation),
        model_key=conversation.model_key,
    )
    ended = await call(turn, conversation, api.create(conversation.expand_json(body)))
    if ended.outcome == "ok":
        conversation.deleted = False
        await bench.feed(conversation, turn.server)


async def _leave_the_deleted(turn: Turn, conversation: Conversation) -> None:
    """Its sockets stay open and silent, and its cursors mean nothing in the one that takes its place."""
    observers = [each for each in turn.bench.observers.values() if each.conversation is conversation]
    sockets = [*(each.socket for each in conversation.feeds.values()), *(e.socket for e in observers if e.socket)]
    for socket in sockets:
        socket.leave()
    await turn.bench.clock.until(lambda: all(socket.closed for socket in sockets), PATIENCE_S)
    for observer in observers:
        observer.forget()


async def fork(turn: Turn, step: steps.Fork) -> None:
    source, new = turn.conversation, turn.bench.conversations[step.name]
    if not new.declared and new is not source:
        new.source, new.model_key, new.home = source, source.model_key, turn.server.name
        new.spec = replace(source.spec, strict=new.spec.strict)  # its replies are already its own
        declare(turn, new)
    if (await call(turn, source, api.fork(source.id, new.id))).outcome == "ok":
        turn.bench.read_storage(new)
        await turn.bench.feed(new, turn.server)


def declare(turn: Turn, conversation: Conversation) -> None:
    spec, patience = conversation.spec, settings.patience(conversation.spec.llm)
    conversation.declared = True
    turn.bench.clock.record(
        ConversationDeclared(
            conversation=conversation.name,
            id=conversation.id,
            confirm=spec.confirm,
            terminal=spec.terminal,
            stuck_detection=spec.stuck_detection,
            attempts=patience.attempts,
            timeout_s=patience.timeout_s,
            backoff_s=patience.backoff_s,
            model_key=conversation.model_key,
            secrets=dict(spec.secrets),
            workspace=str(conversation.root.workspace),
            forked_from=conversation.source.name if conversation.source else None,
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
