"""Sends the turns of a protocol, each with the conversation as its client would hold it by then."""

from dataclasses import dataclass, replace

from lab.agents.agent_file.model import Description
from lab.agents.agent_file.protocols import PROTOCOLS
from lab.agents.agent_file.protocols.client import Client, events_in
from lab.agents.agent_file.reading import Turn
from lab.agents.agent_file.session import Operations
from lab.agents.session import IO, Ask, Declined, HttpRequest
from lab.history.kinds import Op


@dataclass(frozen=True)
class _Step:
    op: Op
    text: str
    in_another_tab: bool = False  # which still shows the question. Its answer is no part of the conversation.


class ProtocolSession(Operations):
    def __init__(self, io: IO, description: Description) -> None:
        super().__init__(io, description)
        self._client = PROTOCOLS[description.protocol or ""]

    def _approval(self, ask: Ask) -> HttpRequest:
        return self._request(ask)

    def _request(self, ask: Ask) -> HttpRequest:
        steps: list[_Step] = ask.conversation.notes.setdefault("steps", [])
        turns = self._turns.conversations[ask.conversation.name].turns.values()
        past = [(step, turn) for step, turn in zip(steps, turns, strict=False) if not step.in_another_tab]
        step, client = _Step(ask.op, ask.text), self._after(past)
        if ask.op != "send" and not client.is_asked:
            if not past or past[-1][0].op == "send":
                raise Declined("nothing has asked for a decision")
            if past[-1][1].ending not in ("failed", "cut", "cancelled"):  # or else this one tries again
                step, client = replace(step, in_another_tab=True), self._after(past[:-1])
        _take(step, client)
        steps.append(step)
        request = super()._request(ask)
        headers = {"Accept": "text/event-stream", **request.headers}
        return replace(request, json=client.request(ask.conversation.id), headers=headers)

    def _after(self, past: list[tuple[_Step, Turn]]) -> Client:
        client = self._client()
        for step, turn in past:
            _take(step, client)
            client.hear(events_in("\n".join(turn.lines)))
        return client


def _take(step: _Step, client: Client) -> None:
    if step.op == "send":
        client.say(step.text)
    else:
        client.decide(approved=step.op == "approve")
