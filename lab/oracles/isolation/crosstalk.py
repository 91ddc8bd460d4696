"""Nothing of one conversation reaches another's sockets, prompts, webhook or history.

A fork rightly has all that its source had when it was made.
"""

from collections import defaultdict

from lab.history.facts import Conversation, Event, Fact
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, last_status, lineage, quoted_event
from lab.oracles.shared.ownership import creation
from lab.oracles.shared.upsets import first_unknown_write

_LEAST_DELTA_CHARS = 4  # a shorter piece may be part of anything


def judge(history: History) -> Judgement:
    heard = {event.conversation for event in history.events if event.kind == "user_message"}
    judgement = Judgement(exercised=len(heard | {request.conversation for request in history.requests}) > 1)
    if len(history.conversations) > 1:
        _check_events(history, judgement)
        for conversation in history.conversations:
            _check_texts(history, conversation, judgement)
    return judgement


def _check_events(history: History, judgement: Judgement) -> None:
    seen: dict[str, list[Event]] = defaultdict(list)
    for event in history.events:
        is_fork = history.conversation(event.conversation).forked_from
        if not is_fork or any(event.id not in copy.ids for copy in history.reads_of(event.conversation, "disk")[:1]):
            seen[event.id].append(event)
    for first, *others in seen.values():
        for other in others:
            if history.conversation(first.conversation).id != history.conversation(other.conversation).id:
                where = f"in {first.conversation!r} and also in {other.conversation!r}"
                message = f"The {quoted_event(first)} was seen {where}."
                judgement.flag("foreign-event", message, first, other)
                return


def _said(history: History) -> dict[str, list[tuple[str, Fact]]]:
    """Return each message and each answer of the model, with the conversations that it was meant for."""
    said: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
    for call in history.calls:
        if call.op in ("send", "queue") and call.conversation:
            said[call.text].append((call.conversation, call))
    for request in history.requests:
        said[request.text].append((request.conversation, request))
    return {text: origins for text, origins in said.items() if text.strip()}


def _check_texts(history: History, conversation: Conversation, judgement: Judgement) -> None:
    name, names = conversation.name, lineage(history, conversation.name)
    # A route that the lab does not know may send it anything.
    horizon = first_unknown_write(history, *names)
    made = creation(history, name)
    forked_at = (made.end_seq or END) if made else END
    shown: list[tuple[str, str, Fact]] = [
        ("history", event.text, event) for event in history.log(name) if event.kind.endswith("_message")
    ]
    for request in history.requests_of(name):
        shown += [("prompt", each.text, request) for each in history.prompt_of(request) if each.role != "tool"]
    calls = {call.seq for call in history.calls_of(name)}
    shown += [("answer", piece.text.strip(), piece) for piece in history.pieces if piece.call in calls]
    said = _said(history)
    own = "\n".join(text for text, origins in said.items() if any(owner == name for owner, _ in origins))
    texts = {fact.seq: text for text, origins in said.items() for _, fact in origins if text not in own}
    shown += [("prompt", texts[seq], each) for each in history.requests_of(name) for seq in each.quotes if seq in texts]
    for surface, text, where in shown:
        origins = said.get(text, [])
        if where.seq > horizon or not origins:
            continue
        if any(owner == name or (owner in names and fact.seq < forked_at) for owner, fact in origins):
            continue
        owner, origin = origins[0]
        # A request of a fork and one of its source look alike on some releases, so only one at rest is told apart.
        related = lineage(history, owner)[-1] == names[-1]
        if origin.seq < where.seq and not (related and last_status(history, owner, where.seq) == "running"):
            message = f"{quoted(text)} was said in {owner!r}, and is in the {surface} of {name!r}."
            judgement.flag("foreign-text", message, origin, where, surface=surface)
            return
    _check_deltas(history, name, judgement)


def _check_deltas(history: History, name: str, judgement: Judgement) -> None:
    owners = {request.seq: request.conversation for request in history.requests}
    own = "".join(chunk.text for chunk in history.chunks if owners[chunk.request] == name)
    foreign = {chunk.text: chunk for chunk in history.chunks if len(chunk.text) >= _LEAST_DELTA_CHARS}
    for socket in history.sockets:
        if socket.conversation != name:
            continue
        for frame in history.frames_of(socket):
            if frame.kind == "delta" and frame.text in foreign and frame.text not in own:
                chunk = foreign[frame.text]
                owner = owners[chunk.request]
                message = f"{quoted(frame.text)} was said in {owner!r}, and a socket of {name!r} got it."
                judgement.flag("foreign-text", message, chunk, frame, surface="socket")
                return
