"""One declared conversation: its identity, and the script that the provider plays for it."""

import json
import re
import secrets
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, cast

from lab.agents.features import dialect_of
from lab.agents.optional.details import Actors, details
from lab.agents.protocol import Agent
from lab.agents.session import Handle
from lab.conductor.model.again import Repeats
from lab.conductor.model.effect_calls import EffectCalls, Scene
from lab.conductor.model.script import Script
from lab.conductor.sessions.feed import Feed
from lab.conductor.waiting.pending_work import PendingWork
from lab.history.kinds import RUN_OPS, Actor, SideActor
from lab.schedule import model
from lab.schedule.shapes import NAME_PATTERN, Json
from lab.translate.actors import Asker, Askers
from lab.translate.causes import file_runs_once
from peers.provider.script import Answer, Prompt, StreamFault, ToolCall

PLACEHOLDER = re.compile(rf"\$\{{(conversation|workspace|(effect|secret)\.({NAME_PATTERN}))\}}")
_UNSCRIPTED = Answer(parts=("Nothing more is scripted.",), scripted=False)


def new_model_key() -> str:
    return f"sk-faultlab-{secrets.token_hex(12)}"


def _new_call_id() -> str:
    return f"call_{secrets.token_hex(8)}"


@dataclass(eq=False)
class Conversation:
    name: str
    spec: model.Conversation
    effect_calls: EffectCalls
    all_secrets: Mapping[str, str]
    workspace: Path
    home: str  # the server that last accepted a call for it
    adapter: Agent
    sent: Counter[str] = field(default_factory=Counter)  # how often each message has been sent
    key: str = field(default_factory=lambda: str(uuid.uuid4()))  # in its provider's URL, and its id to begin with
    model_key: str = field(default_factory=new_model_key)
    source: "Conversation | None" = None  # what it was forked from
    declared: bool = False  # its creation has been tried
    deleted: bool = False
    calls_made: int = 0  # by its model
    out_of_sight: bool = False  # work may be going on that no open call stands for, as after a hang-up
    reply: model.Reply | None = None  # the one that was last served
    open_calls: Counter[str] = field(default_factory=Counter)  # by operation
    said: set[str] = field(default_factory=set)  # the user's messages and the model's answers
    feeds: dict[str, Feed] = field(default_factory=dict)  # by server
    messages: set[str] = field(default_factory=set)  # the user's alone
    published: dict[str, int] = field(default_factory=dict)  # the positions of the events that its feeds have seen
    notes: dict[str, Any] = field(default_factory=dict)  # the adapter's
    urls: dict[str, str] = field(default_factory=dict)  # for `${provider}` and `${mcp}`
    pending: PendingWork = field(default_factory=PendingWork)

    def __post_init__(self) -> None:
        self._script, self._actors = Script(self.spec.replies), details(self.adapter, Actors)
        self.askers = Askers(self._actors)
        self._defaults: Counter[str] = Counter()  # the default answers given, by actor
        self.id = self.key
        self._last_call: str | None = None
        self.last_calls: list[str] = []  # the ids in the last answer that had calls
        self.repeats = Repeats(self.name, self.effect_calls.succeeded)

    @property
    def root(self) -> "Conversation":
        return self.source.root if self.source else self

    @property
    def busy(self) -> bool:
        asked = any(self.open_calls[op] for op in RUN_OPS)
        return asked or any(feed.live and feed.activity.busy for feed in self.feeds.values())

    def message(self, text: str, size_bytes: int) -> str:
        """Return the text to send. The server gives a message no id, so a repeat gets a number to be unique."""
        text = self.expand(text)
        self.sent[text] += 1
        if self.sent[text] > 1:
            text = f"{text} [{self.sent[text]}]"
        self.said.add(text)
        self.messages.add(text)
        missing = max(0, size_bytes - len(text.encode()))
        return text + (" pad" * (missing // 4 + 1))[:missing]

    def expand(self, text: str, call_id: str | None = None, *, file: str | None = None) -> str:
        def value(match: re.Match[str]) -> str:
            if match[2] == "effect":
                once_in = file if file and file_runs_once(text, match[0]) else None
                embedded = match[0] != text
                return self.effect_calls.sink.issue(
                    match[3], conversation=self.name, call_id=call_id, embedded=embedded, once_in=once_in
                )
            if match[2] == "secret":
                return {**self.all_secrets, **self.spec.secrets}[match[3]]
            return self.id if match[1] == "conversation" else str(self.root.workspace)

        return PLACEHOLDER.sub(value, text)

    def expand_json(self, value: Json, call_id: str | None = None) -> Json:
        if isinstance(value, dict):
            return {key: self.expand_json(each, call_id) for key, each in value.items()}
        if isinstance(value, list):
            return [self.expand_json(each, call_id) for each in value]
        return self.expand(value, call_id) if isinstance(value, str) else value

    def expand_request(self, body: Json) -> Json:
        """Expand a request's placeholders, and those of the lab's URLs, which anywhere else are plain text."""
        text = json.dumps(body)
        for name, url in self.urls.items():
            text = text.replace(f"${{{name}}}", url)
        return self.expand_json(json.loads(text))

    def handle(self) -> Handle:
        return Handle(
            name=self.name,
            id=self.id,
            workspace=self.workspace,
            confirm=self.spec.confirm == "always",
            settings=self.spec.settings,
            provider_url=self.urls["provider"],
            model_key=self.model_key,
            dialect=dialect_of(self.spec, self.adapter),
            notes=self.notes,
            spec=self.spec,
        )

    def script_for(self, asker: Asker) -> str:
        configured = bool(self.spec.settings) or "actors" not in self.adapter.capabilities.features
        return self._script.name_for(asker.actor, configured=configured)

    def scripted_answer(self, asker: Asker, prompt: Prompt) -> Answer:
        """Return the calls that are due to be made again, which use up no reply, or else the next reply."""
        if asker.actor == "summary":
            self.repeats.give_up()
        if asker.actor != "agent" or not (due := self.repeats.due(prompt)):
            return self.next_answer(asker)
        calls = tuple(replace(call, id=_new_call_id()) for call in due)
        for first, second in zip(due, calls, strict=True):
            self.effect_calls.repeat(first.id, second.id)
            self.repeats.made(second, again=False)
            self.calls_made += 1
        self.last_calls = [call.id for call in calls]
        return Answer(calls=calls)

    def next_answer(self, asker: Asker, *, with_calls: bool = True) -> Answer:
        """Return the next reply as an answer. `with_calls` is False for a live model, which makes its own."""
        script = self.script_for(asker)
        reply = self.reply = self._script.next_reply(script)
        self.pending.asked(asker, reply)
        if reply is None:
            return self._default_answer(asker.actor) if script else _UNSCRIPTED
        parts = reply.text
        text = "".join([part for part in parts if isinstance(part, str)])
        if "${" in text:
            parts = tuple(self.expand(part) if isinstance(part, str) else part for part in parts)
            text = Answer(parts=parts).text
        self.said.add(text)
        calls: tuple[ToolCall, ...] = ()
        if reply.calls and with_calls:
            reuses = [self._last_call if reply.quirk == "reused-call-id" else None]
            calls = tuple(self.call(use, asker, call_id) for use, call_id in zip_longest(reply.calls, reuses))
            self.last_calls = [call.id for call in calls]
            self.effect_calls.watch_edits(list(zip(reply.calls, calls, strict=True)), self.name, self.root.workspace)
        reasoning = reply.reasoning and self.expand(reply.reasoning)
        return Answer(
            parts=parts,
            calls=calls,
            reasoning=reasoning,
            hold=reply.hold,
            status=reply.status,
            quirk=reply.quirk,
            then=(StreamFault(reply.then),) if reply.then else (),
        )

    def _default_answer(self, actor: Actor) -> Answer:
        """Return an actor's unscripted answer. Summaries are numbered, so that a prompt shows which it holds."""
        text = self._actors.default_answer(cast(SideActor, actor))
        self._defaults[actor] += 1
        if actor == "summary":
            text = f"{self.name} {self._defaults[actor]}: {text}"
        return Answer(parts=(text,), scripted=False)

    def call(self, use: model.ToolUse, asker: Asker, call_id: str | None = None) -> ToolCall:
        call_id = self._last_call = call_id or _new_call_id()
        self.calls_made += 1
        scene = Scene(
            conversation=self.name,
            spec=self.spec,
            workspace=self.root.workspace,
            call_id=call_id,
            tools=asker.tools,
            definitions=asker.definitions,
        )
        arguments: Any
        if use.tool:
            tool, arguments = use.tool, self.expand_json(dict(use.arguments), call_id)
        elif use.effect:
            tool, arguments = self.effect_calls.call(use, scene)
        else:
            tool, arguments = self.effect_calls.cause(scene, command=self.expand(use.shell or "", call_id))
        call = ToolCall(call_id, tool, json.dumps(dict(arguments)))
        self.repeats.made(call, again=use.again and asker.actor == "agent")
        self.root.askers.note(call, asker)
        self.pending.called(call_id, self._actors.intent(call.tool, call.arguments))
        return call
