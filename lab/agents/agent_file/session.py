"""Sends the operations of an agent file: to the agent's server, or to the worker that runs its turns."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from lab.agents.agent_file.model import OPERATIONS, TURNS, Description, Operation
from lab.agents.agent_file.placeholders import fill, fill_text, names_in
from lab.agents.agent_file.python import python_words
from lab.agents.agent_file.reading import Turns
from lab.agents.agent_file.site import Place
from lab.agents.runs import RunTracker
from lab.agents.session import IO, Ask, Declined, Handle, HttpRequest, Session, Wire
from lab.errors import Blocked

_KEYS = {op: key for key, op in OPERATIONS.items()}


class _Tracker(RunTracker):
    stops_later = False  # an answer to an interrupt means that it has stopped


class Operations(Session):
    def __init__(self, io: IO, description: Description) -> None:
        super().__init__(io)
        self._description = description
        self._turns: Turns = io.decoder

    def tracker(self) -> RunTracker:
        return _Tracker()

    def has_new_question(self, conversation: Handle) -> bool:
        return self._turns.conversations[conversation.name].has_new_question

    async def perform(self, ask: Ask, wire: Wire) -> None:
        if ask.op == "hangup":
            await wire.hang_up()
        elif ask.op in TURNS:
            await wire.turn(self._approval(ask) if ask.op == "approve" else self._request(ask))
        else:
            answer = await wire.http(self._request(ask))
            if ask.op == "create" and answer.outcome != "ok":
                raise Blocked(f"the agent did not take `create`: {answer.status or 'no answer'} {answer.body[:300]}")

    def _approval(self, ask: Ask) -> HttpRequest:
        request, notes = self._request(ask), ask.conversation.notes
        if ask.text != "stale":
            notes["approval"] = request
        elif notes.get("approval", request) == request:
            raise Declined("no earlier approval names another call than a new one would")
        stale: HttpRequest = notes["approval"]
        return stale

    def _request(self, ask: Ask) -> HttpRequest:
        operation, conversation = self._description.operations[ask.op], ask.conversation
        place = Place(self._description, self.io.site)
        values = place.values | {"conversation": conversation.id, "text": ask.text if ask.op == "send" else ""}
        values |= self._turns.conversations[conversation.name].kept
        if ask.op in ("create", "send"):  # the first of them may be what gets the value
            values = dict.fromkeys(operation.keep) | values
        if missing := [name for name in names_in(operation.templates) if name not in values]:
            why = f"`{_KEYS[ask.op]}` needs ${{{missing[0]}}}, and no answer so far has had it; look at `keep`"
            is_due = ask.op in ("create", "send", "history") or self.has_new_question(conversation)
            raise Blocked(why) if is_due else Declined(why)
        if operation.method:
            path = fill_text(operation.path, values, partial(quote, safe=""))
            headers = {name: fill_text(value, values) for name, value in operation.headers.items()}
            return HttpRequest(operation.method, path, fill(operation.json, values), headers=headers)
        order = self._order(operation, place, values, ask.target.python)
        return HttpRequest("POST", "/turn" if ask.op in TURNS else "/whole", order)

    def _order(self, operation: Operation, place: Place, values: Mapping[str, object], python: str) -> dict[str, Any]:
        """Return what the worker is to do."""
        if operation.call:
            return {
                "call": operation.call,
                "args": fill(operation.args, values),
                "kwargs": fill(operation.kwargs, values),
            }
        values = dict.fromkeys(names_in(self._description.env), "") | dict(values)
        argv, env = place.command(operation.run, values, python), place.own_variables(values)
        order = {"run": argv, "env": env, "stdin": fill_text(operation.stdin, values)}
        words = python_words(argv, python) if place.site.forked or place.site.import_log else None
        return order | ({"python": words, "interpreter": python} if words else {})
