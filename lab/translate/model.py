"""Requests to the provider, and its answers."""

import json
import re

from lab.agents.features import shell_among
from lab.history import facts
from lab.history.text import clean
from lab.oracles.shared.messages import squeezed
from lab.translate.translation import Translation, copied, translate_record
from peers.provider import records as provider
from peers.provider.dialect import says_overflow
from peers.provider.dialects import read_prompt
from peers.provider.flaws import find_flaws
from peers.provider.script import ToolCall

_QUOTED_CHARS = 60


@translate_record.register
def _(record: provider.ProviderAsked, to: Translation) -> None:
    prompt, conversation = to.chains.whole(read_prompt(record.dialect, record.body, record.path)), record.conversation
    to.chains.asked(to.seq, prompt)
    asker = to.askers[to.seq] = to.askers_of[conversation].asker(prompt)
    said = "\n".join(text for message in prompt.messages for text in message.texts)
    to.begin(
        facts.Request,
        model=clean(prompt.model),
        tools=list(map(clean, prompt.tools)),
        words=len(said.split()),
        quotes=_quoted(to, said) if asker.actor == "summary" else _held(to, f"{prompt.instructions}\n{said}"),
        partial=prompt.has_unseen_items,
        **copied(asker, "actor", "delegation"),
        streamed=prompt.streamed,
        right_key=record.key == to.declared[conversation].model_key,
        stray_key=to.is_stray(record.key or "", conversation),
        status=None,
        finished=False,
        **copied(record, "conversation", "number", "scripted", "dialect", "script"),
    )
    if asker.actor == "agent" and (shell := shell_among(to.adapter, prompt.tools)):
        to.history.target.shell_tool, to.history.target.shell_arguments = shell
    ours = to.call_ids.in_prompt
    for number, message in enumerate(prompt.messages):
        if message.role == "system":
            continue
        result_of = message.result_of and ours(message.result_of)
        arguments = [to.short(each if isinstance(each, str) else json.dumps(each)) for each in message.arguments]
        for text in message.texts if message.role == "user" else ["".join(message.texts)]:
            same = {"role": message.role, "calls": list(map(ours, message.calls)), "result_of": result_of}
            to.add(facts.PromptMessage, number=number, text=to.short(text), arguments=arguments, **same)
    for flaw in find_flaws(prompt, to.memory):
        call_id = flaw.call_id and ours(flaw.call_id)
        to.add(facts.PromptFlaw, conversation=conversation, call_id=call_id, **copied(flaw, "code", "sentence"))


def _quoted(to: Translation, prompt: str) -> list[int]:
    """Return the messages and summaries that a prompt quotes. It may shorten each, so a beginning will do."""
    texts = [(call.seq, call.text) for call in to.history.calls if call.op in ("send", "queue")]
    texts += [(request.seq, request.text) for request in to.history.requests if request.actor == "summary"]
    prompt = to.named(prompt)
    return [seq for seq, text in texts if text and text[:_QUOTED_CHARS] in prompt]


def _held(to: Translation, prompt: str) -> list[int]:
    """Return the messages, the model's answers and the effects that a prompt holds in any role, if turns are calls."""
    if "answers" not in to.target.features:
        return []
    texts = [(call.seq, call.text) for call in to.history.calls if call.op == "send"]
    texts += [(request.seq, request.text) for request in to.history.requests]
    texts += [(effect.seq, f"${{effect.{effect.name}}}") for effect in to.history.effects]
    prompt = squeezed(to.named(prompt))
    return [seq for seq, text in texts if squeezed(text) and squeezed(text[:_QUOTED_CHARS]) in prompt]


def _shown(to: Translation, call: ToolCall) -> str:
    """Return a call to the service as a person would name it: its tool, and the argument with the effect's number."""
    number = next((each for each in to.numbers if each in call.arguments), None)
    argument = number and re.search(rf'[^\s":,\[{{]*{number}[^\s",\]}}]*', call.arguments)
    return clean(f"{call.tool}({argument[0][:60] if argument else ''})") if to.numbers else ""


@translate_record.register
def _(record: provider.ProviderSent, to: Translation) -> None:
    request: facts.Request = to.open[record.request]
    to.add(facts.Chunk, request=request.seq, text=to.short(record.text), finishes=record.finishes)
    to.memory.sent([record])
    to.chains.sent([record])
    request.text += record.text
    request.finished |= record.finishes
    request.overflow |= not (record.text or record.calls) and says_overflow(record.data)
    for call in record.calls:
        to.askers_of[request.conversation].note(call, to.askers[request.seq])
        to.call_ids.issue(request.conversation, call)
        origin = {
            "conversation": request.conversation,
            "request": request.seq,
            "shown": _shown(to, call),
            "risk": to.actors.risk_in(call.arguments),
            "purpose": to.actors.intent(call.tool, call.arguments).purpose,
            **copied(request, "actor", "delegation"),
        }
        to.add(facts.ToolCall, call_id=call.id, tool=call.tool, arguments=to.short(call.arguments), **origin)


@translate_record.register
def _(record: provider.ProviderFaulted, to: Translation) -> None:
    to.open[record.request].fault = record.fault


@translate_record.register
def _(record: provider.ProviderQuirked, to: Translation) -> None:
    request: facts.Request = to.open[record.request]
    if record.landed:
        request.quirk, request.expects = record.quirk, record.expects
    else:
        reason = f"the quirk {record.quirk!r} does not fit request {request.number} of {request.conversation!r}"
        to.add(facts.Obstacle, reason=f"{reason} ({request.dialect}{'' if request.streamed else ', not streamed'})")


@translate_record.register
def _(record: provider.ProviderEnded, to: Translation) -> None:
    request: facts.Request = to.open[record.request]
    request.status, request.hung_up, request.text = record.status, record.hung_up, to.short(request.text)
    request.overflow &= record.status in (400, 413, 422)
    request.approves = to.actors.approves(request.text) if request.actor == "judge" else None
    to.end(request)
