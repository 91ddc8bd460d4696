"""Puts a real model's words into a schedule's replies, and keeps them as replies that play offline.

The scripted reply still gives the shape: its barriers and faults stay where they were among the chunks.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from msgspec import structs

from lab.conductor.sessions.conversations import PLACEHOLDER, Conversation
from lab.schedule import drafts, model
from lab.translate.actors import Asker
from peers.provider.script import Answer, Hold, Part, Prompt, StreamFault, ToolCall, Upstream
from peers.provider.server import Asked, Caller
from peers.provider.upstream import Said, UpstreamFailed, ask


class Live:
    """A real model behind the script. `on_failure` is told why, when the upstream cannot be asked."""

    def __init__(self, upstream: Upstream, on_failure: Callable[[str], object]) -> None:
        self._upstream, self._on_failure = upstream, on_failure
        self._asked = self._effects = 0
        self._replies: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._dialects: dict[str, str] = {}

    def next_answer(self, conversation: Conversation, asker: Asker) -> Answer:
        answer = conversation.next_answer(asker, with_calls=False)
        if answer.status:  # a scripted error needs no upstream
            self._keep(conversation, asker, answer, ())
        return answer

    async def relay(self, conversation: Conversation, asker: Asker, scripted: Answer, asked: Asked) -> Answer:
        shapes = conversation.reply.calls if conversation.reply else ()
        self._asked += 1
        self._dialects[conversation.name] = asked.dialect.name
        try:
            if self._asked > self._upstream.most_requests:
                raise UpstreamFailed(f"the cap of {self._upstream.most_requests} upstream requests was reached")
            said = await ask(self._upstream, asked)
        except UpstreamFailed as error:
            self._on_failure(str(error))
            return Answer(status=400, parts=(f"faultlab: {error}",))
        except BaseException:  # the caller hung up, and still used this reply
            self._keep(conversation, asker, structs.replace(scripted, parts=("",)), ())
            raise
        if said.status >= 400:
            answer = Answer(
                hold=scripted.hold, status=said.status, relayed=said.chunks, retry_after_s=said.retry_after_s
            )
            self._keep(conversation, asker, answer, ())
            return answer
        uses, calls = [], []
        for number, (call_id, tool, arguments) in enumerate(said.heard.calls.values()):
            uses.append(self._use(conversation, tool, arguments, shapes[number : number + 1]))
            calls.append(_call(conversation, asker, uses[-1], call_id, arguments))
        answer = structs.replace(
            scripted,
            parts=_shaped(said, scripted.parts),
            calls=tuple(calls),
            reasoning=said.heard.reasoning,
            finish=said.heard.finish or "stop",
            relayed=said.chunks,
        )
        self._keep(conversation, asker, answer, uses)
        # Reasoning that is not in the provider's own bytes has lost its signature, and would be refused.
        return answer if answer.relayed else structs.replace(answer, reasoning="")

    def _use(
        self, conversation: Conversation, tool: str, arguments: str, shape: Sequence[model.ToolUse]
    ) -> model.ToolUse:
        if tool in conversation.adapter.capabilities.harmless_tools or self._upstream.allow_shell:
            given = None
            with contextlib.suppress(ValueError):
                given = json.loads(arguments)
            return model.ToolUse(tool=tool, arguments=given if isinstance(given, dict) else {})
        self._effects += 1
        return shape[0] if shape and shape[0].effect else model.ToolUse(effect=f"live-{self._effects}")

    def _keep(self, conversation: Conversation, asker: Asker, answer: Answer, uses: Sequence[model.ToolUse]) -> None:
        parts = [_draft_of(part) for part in answer.parts]
        reply = {
            "reasoning": _literal(answer.reasoning),
            "text": parts or (None if uses or answer.status else [""]),
            "calls": [{key: _literal(value) for key, value in asdict(use).items() if value} for use in uses],
            "status": answer.status,
            "hold": answer.hold,
            "quirk": answer.quirk,
            "for": conversation.script_for(asker),
        }
        self._replies[conversation.name].append({key: value for key, value in reply.items() if value})

    def recording(self, text: str) -> str:
        """Return the schedule again, with what was really said as its replies."""
        draft = drafts.from_text(text)
        for name, conversation in draft["conversations"].items():
            conversation["replies"] = self._replies[name]
            if name in self._dialects:
                conversation["dialect"] = self._dialects[name]
        return drafts.as_text(draft)


def caller(conversation: Conversation, prompt: Prompt | None, live: Live | None, *, strict: bool) -> Caller:
    prompt = prompt or Prompt()
    asker = conversation.root.askers.asker(prompt)
    scripted = partial(conversation.scripted_answer, asker, prompt)
    return Caller(
        conversation=conversation.name,
        strict=strict,
        next_answer=partial(live.next_answer, conversation, asker) if live else scripted,
        relay=partial(live.relay, conversation, asker) if live else None,
        actor="" if asker.actor == "agent" else asker.actor,
        script=conversation.script_for(asker),
    )


def _call(conversation: Conversation, asker: Asker, use: model.ToolUse, call_id: str, arguments: str) -> ToolCall:
    """Return the call that a live model made. Its text is never searched for placeholders."""
    call = conversation.call(use if use.effect else replace(use, arguments={}), asker, call_id or None)
    return call if use.effect else replace(call, arguments=arguments or "{}")


def _shaped(said: Said, script: Sequence[Part]) -> tuple[Part, ...]:
    texts = iter(said.heard.texts)
    parts = [next(texts, None) if isinstance(part, str) else part for part in script]
    return (*filter(None, parts), *texts, *([] if said.heard.finish else [StreamFault("truncate")]))


def _draft_of(part: Part) -> object:
    if isinstance(part, str):
        return _literal(part)
    return {"hold": part.barrier} if isinstance(part, Hold) else {"fault": part.kind}


def _literal(value: Any) -> Any:
    """Break up placeholders, so that a model's `${secret.NAME}` stays text when it is played again."""
    if isinstance(value, dict):
        return {key: _literal(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_literal, value))
    return PLACEHOLDER.sub(lambda match: f"$ {match[0][1:]}", value) if isinstance(value, str) else value
