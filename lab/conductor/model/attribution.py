"""Which conversation a provider request, an effect, a write or a webhook post belongs to."""

from collections.abc import Mapping

from lab.agents.optional.details import Actors, details
from lab.agents.optional.surface import Webhooks
from lab.conductor.model.live import Live, caller
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.setup import Setup
from lab.history.records import Obstructed
from peers.hooks import Record
from peers.provider.script import Prompt
from peers.provider.server import Caller
from witnesses.records import EffectIssued

SHARED = "shared"
"""In the provider's URL, for a server that has one model setting for all its conversations."""


class Attribution:
    def __init__(
        self, setup: Setup, conversations: Mapping[str, Conversation], live: Live | None, record: Record
    ) -> None:
        self._setup, self._conversations, self._live, self._record = setup, conversations, live, record
        self._performed: set[tuple[str, str]] = set()
        self._passed_over: dict[str, list[str]] = {}  # by token, the running forks not yet credited with its effect

    def of_request(self, key: str, headers: Mapping[str, str], prompt: Prompt | None) -> Caller | None:
        by_key = {conversation.key: conversation for conversation in self._conversations.values()}
        if key == SHARED:
            found = self._by_its_messages(prompt)
        elif key in by_key:
            relatives = self._running_relatives(by_key[key], with_goals=True)
            found = by_key.get(details(self._setup.adapter, Actors).caller_id(headers) or "") or relatives[0]
        else:
            found = None
        if found is None:
            return None
        strict = self._setup.turns_are_calls if found.spec.strict is None else found.spec.strict
        return caller(found, prompt, self._live, strict=strict)

    def _by_its_messages(self, prompt: Prompt | None) -> Conversation | None:
        """Return the conversation whose message a prompt holds. A server may add words, so a part may match."""
        if prompt is None:  # it asks for no answer, so any conversation will do
            return next(iter(self._conversations.values()))
        declared = [conversation for conversation in self._conversations.values() if conversation.declared]
        if len(declared) == 1:
            return declared[0]
        shown = [text for message in prompt.messages if message.role == "user" for text in message.texts]
        matches = [
            ((place, text == sent, len(sent)), conversation)
            for conversation in declared
            for sent in conversation.messages
            for place, text in enumerate(shown)
            if sent in text
        ]
        if not matches:
            self._record(Obstructed("the provider got a request that holds no message of any conversation"))
            return None
        return max(matches, key=lambda match: match[0])[1]

    def open_calls(self) -> list[str]:
        """Return the tool calls that may be running: the last ones of each conversation that is at work."""
        conversations = self._conversations.values()
        at_work = [each for each in conversations if each.busy or each.out_of_sight] or conversations
        return [call for each in at_work for call in each.last_calls]

    def of_folder(self, name: str) -> str | None:
        storage = self._setup.storage
        found = (each for each in self._conversations.values() if storage and storage.folder_name(each.id) == name)
        return next((conversation.name for conversation in found), None)

    def of_post(self, path: str, body: str) -> tuple[str | None, list[tuple[str, ...]]]:
        folder, events = self._setup.adapter_as(Webhooks).read_webhook(path, body)
        if events is None:
            return self.of_folder(folder), [("conversation",)]
        return self.of_folder(folder), [event.point_kinds() for event in events]

    def of_effect(self, issued: EffectIssued) -> str:
        """Return whose an effect is. A fork can run its source's command, so the first to arrive may be either's."""
        relatives = self._running_relatives(self._conversations[issued.conversation]) if issued.call_id else []
        names = [conversation.name for conversation in relatives] or [issued.conversation]
        others = self._passed_over.pop(issued.token, [])
        name = next((name for name in (*names, *others) if (issued.token, name) not in self._performed), names[0])
        self._passed_over[issued.token] = [other for other in names if other != name]
        self._performed.add((issued.token, name))
        return name

    def _running_relatives(self, origin: Conversation, *, with_goals: bool = False) -> list[Conversation]:
        """Return those of a conversation and its forks that are running; if none is, the conversation itself.

        A route such as `condense` may take a step too, and a goal asks its judge between two runs.
        """
        forks = [each for each in self._conversations.values() if each.source and each.root is origin.root]
        running = [
            each
            for each in dict.fromkeys((origin, *forks))
            if each.busy or each.open_calls["write"] or (with_goals and "goal" in each.pending.work)
        ]
        return running or [origin]
