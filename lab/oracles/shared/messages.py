"""Questions about messages that have an image, that a hook denied, or that go to an agent behind the server."""

from collections import Counter
from itertools import pairwise

from lab.history.facts import Call, Event, PromptFlaw, Request
from lab.history.history import History


def squeezed(text: str) -> str:
    """Return a text with no white space, which an agent may add or trim as it passes the text on."""
    return "".join(text.split())


def doubled_messages(history: History, conversation: str) -> list[tuple[Call, Request]]:
    """Return each message that a prompt holds more often than it was sent, with the first such request."""
    sends = [call for call in history.calls if call.op in ("send", "queue") and call.text.strip()]
    sent = Counter(call.text for call in sends if call.outcome != "fail")
    own = {call.text: call for call in sends if call.conversation == conversation}
    found: dict[str, Request] = {}
    for request in history.requests_of(conversation):
        held = Counter(each.text for each in history.prompt_of(request) if each.role == "user" and each.text in own)
        found = {text: request for text, count in held.items() if count > max(1, sent[text])} | found
    return [(own[text], request) for text, request in found.items()]


def declined_images(history: History, conversation: str) -> list[Event]:
    """Find where the server itself answered a message with an image, as it may for a model that cannot see."""
    kinds = ("user_message", "agent_message", "action")
    said = [each for each in history.events if each.conversation == conversation and each.kind in kinds]
    return [
        answer
        for message, answer in pairwise(said)
        if message.note == "image" and answer.kind == "agent_message" and answer.text.strip()
        if all(answer.text != request.text for request in history.requests_of(conversation))
    ]


def is_an_emptied_image(history: History, flaw: PromptFlaw) -> bool:
    """Say whether the messages that held only an image account for all the empty ones in a flaw's request."""
    if flaw.code != "empty-content":
        return False
    events = (each for each in history.events if each.conversation == flaw.conversation)
    images = sum(each.note == "image" and not each.text for each in events)
    return sum((each.seq, each.code) == (flaw.seq, flaw.code) for each in history.prompt_flaws) <= images


def waiting_messages(history: History, conversation: str, seq: int) -> list[Call]:
    """List the messages that had been sent before a record, and that the model had not been shown by then."""
    requests = [each for each in history.requests_of(conversation) if each.seq < seq]
    sends = [each for each in history.calls_of(conversation, "send", "queue") if each.outcome != "fail"]
    return [send for send in sends if send.seq < seq and not any(_shows(history, each, send) for each in requests)]


def is_for_an_earlier_message(history: History, request: Request, send: Call) -> bool:
    """Say whether a request is the turn of a message that waited ahead of `send`, where each gets a turn of its own."""
    if not history.calls_for(request.conversation, "other-agent"):
        return False
    ahead = (each for each in waiting_messages(history, request.conversation, request.seq) if each.seq < send.seq)
    return any(_shows(history, request, each) for each in ahead)


def _shows(history: History, request: Request, send: Call) -> bool:
    parts = (each.text for each in history.prompt_of(request) if each.role == "user")
    return request.seq > send.seq and any(send.text in part for part in parts)


def denied_messages(history: History, conversation: str) -> set[str]:
    """Return the texts that a hook refused. A hook's report comes just before the message that it was run for."""
    refusals = {hook.event_id for hook in history.hooks if hook.moment == "message" and hook.denied}
    denied, refused = set(), False
    for event in history.log(conversation) if refusals else ():
        if event.kind == "user_message" and refused:
            denied.add(event.text)
        refused = event.id in refusals or (refused and event.kind != "user_message")
    return denied
