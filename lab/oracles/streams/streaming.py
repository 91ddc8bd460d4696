"""Streamed items are retired once, and text of an abandoned attempt stays out of the answer."""

from collections import defaultdict

from lab.history.facts import Frame, Request, Socket
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import catch_ups, disturbance


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for socket in history.sockets:
        _check_retirement(history, socket, judgement)
        if not socket.own:
            _check_deltas(history, socket, judgement)
    for conversation in history.conversations:
        _check_answers(history, conversation.name, judgement)
    return judgement


def _check_retirement(history: History, socket: Socket, judgement: Judgement) -> None:
    """Flag an item that ends twice or never. Progress and events travel apart, so their order does not count."""
    started: dict[str | None, Frame] = {}
    retired: dict[str | None, list[Frame]] = defaultdict(list)
    for frame in history.frames_of(socket):
        if frame.kind == "item_started":
            started.setdefault(frame.item, frame)
        elif frame.kind in ("durable", "item_aborted"):
            retired[frame.event_id or frame.item].append(frame)
    for item, start in started.items():
        ends = retired[item]
        idle = next((wait for wait in catch_ups(history, socket) if wait.began_seq >= start.seq), None)
        judgement.exercised |= bool(ends)
        if len(ends) > 1 and any(end.kind == "item_aborted" for end in ends):  # a doubled event is the replay's fault
            how = "+".join(sorted({end.kind for end in ends}))
            message = f"Observer {socket.observer!r} saw one item end twice ({how})."
            judgement.flag("retired-twice", message, start, *ends, by=how)
        elif not ends and idle:
            cause = disturbance(history, socket.conversation, start.seq, idle.seq)
            message = f"Observer {socket.observer!r} saw an item start and never end, though the run is over."
            judgement.flag("never-retired", message, start, cause.fact, idle, after=cause.kind)


def _abandoned_in(text: str, requests: list[Request], before: int) -> Request | None:
    """Return an unfinished attempt whose words are in `text` more often than any one attempt has them."""
    earlier = [request for request in requests if request.seq < before and request.text]
    for attempt in earlier:
        if not attempt.finished and attempt.text in text:
            others = [each for each in earlier if each.finished or each.fault == "truncate"]
            if text.count(attempt.text) > max((each.text.count(attempt.text) for each in others), default=0):
                return attempt
    return None


def _check_answers(history: History, conversation: str, judgement: Judgement) -> None:
    requests = history.requests_of(conversation)
    source = history.conversation(conversation).forked_from
    for event in history.log(conversation):
        if event.kind != "agent_message" or (source and history.event(source, event.id)):
            continue
        judgement.exercised |= any(r.text and not r.finished and r.seq < event.seq for r in requests)
        if attempt := _abandoned_in(event.text, requests, event.seq):
            message = (
                f"The answer {quoted(event.text)} holds the text of attempt {attempt.number}, which never finished."
            )
            judgement.flag("abandoned-text-in-answer", message, attempt, event, fault=attempt.fault or "hang-up")
        elif cut := next((r for r in requests if r.fault == "truncate" and r.text == event.text and r.text), None):
            message = (
                f"The stream ended with no finish reason, and {quoted(event.text)} was stored as the whole answer."
            )
            judgement.flag("truncated-answer", message, cut, event)


def _check_deltas(history: History, socket: Socket, judgement: Judgement) -> None:
    """Join deltas as a client would: by item and attempt, or if they name no item, until an event ends them."""
    shown: dict[object, list[Frame]] = defaultdict(list)
    turn = 0
    for frame in history.frames_of(socket):
        event = history.event(socket.conversation, frame.event_id)
        if frame.kind == "delta":
            shown[(frame.item, frame.attempt) if frame.item else turn].append(frame)
        elif event and event.kind in ("agent_message", "action", "status"):
            turn += 1
    requests = history.requests_of(socket.conversation)
    for frames in shown.values():
        text = "".join(frame.text for frame in frames)
        if any(text in request.text for request in requests):
            continue
        if attempt := _abandoned_in(text, requests, frames[-1].seq):
            code = "attempts-joined" if frames[0].item else "legacy-attempts-joined"
            judgement.flag(code, joined_attempts(f"Observer {socket.observer!r}", text), attempt, frames[0], frames[-1])


def joined_attempts(who: str, text: str) -> str:
    return f"{who} is shown {quoted(text)}: an abandoned attempt joined to its retry."
