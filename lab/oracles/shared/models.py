"""Which model a request surely had to ask."""

from lab.history.facts import Call, Fact, Request
from lab.history.history import History
from lab.oracles.shared.context import END, lineage
from lab.oracles.shared.ownership import creation, several_servers


def switches(history: History, conversation: str) -> list[Fact]:
    """Return the calls, a client's or the model's own, that may have given a conversation another model."""
    found: list[Fact] = []
    until = END
    for name in lineage(history, conversation):
        calls = [call for call in history.calls_of(name) if call.setting == "model" and call.outcome != "fail"]
        own = [call for call in history.tool_calls if call.conversation == name and call.purpose == "set-model"]
        found += [each for each in (*calls, *own) if each.seq < until]
        made = creation(history, name)
        until = (made.end_seq or END) if made else END
    return sorted(found, key=lambda each: each.seq)


def chosen_model(history: History, request: Request) -> tuple[str, Fact] | None:
    """Return the model, and where it was chosen. None if it may have been either of two, or a tool chose it."""
    if is_a_tools_own(history, request):
        return None
    declared = history.conversation(request.conversation)
    before = [each for each in switches(history, declared.name) if each.seq < request.seq]
    if not before:
        return (declared.model, declared) if declared.model else None
    last = before[-1]
    if not (isinstance(last, Call) and last.outcome == "ok" and last.text):
        return None
    alone = all(isinstance(each, Call) and each.ended_before(last.seq) for each in before[:-1])
    return (last.text, last) if alone and not several_servers(history) and _is_after(history, request, last) else None


def is_a_tools_own(history: History, request: Request) -> bool:
    """Return whether a request comes right after a call that it does not hold, and is the work of that call's tool.

    It is if it offers no tools, or if it holds none of the user's messages and the call's result is shown later.
    """
    calls = [call for call in history.calls_before(request) if not history.is_shell(call)]
    ids, prompt = {call.call_id for call in calls}, history.prompt_of(request)
    if request.actor != "agent" or not ids or any(ids.intersection(message.calls) for message in prompt):
        return False
    sent = [call.text for call in history.calls_of(request.conversation, "send", "queue")]
    if not request.tools or any(text in message.text for text in sent for message in prompt):
        return not request.tools
    return any(each.result_of in ids and each.seq > request.seq for each in history.prompt_messages)


def _is_after(history: History, request: Request, switch: Call) -> bool:
    """Return whether a request was surely made after a switch. One on its way, and its retries, ask the old model."""
    name, done = switch.conversation or "", switch.end_seq or END
    if request.conversation != name:
        return switch.ended_before(history.conversation(request.conversation).seq)
    if request.actor == "question":
        return all(call.seq > done for call in history.calls_for(name, "question") if call.open_at(request.seq))
    answers = {each.seq for each in history.requests_of(name)}
    fresh = [chunk.seq for chunk in history.chunks if chunk.finishes and chunk.request in answers]
    fresh += [life.seq for life in history.servers]
    rests = [wait.seq for wait in history.waits_of(name, "settle") if wait.met]
    began = [call.seq for call in history.starters(name) if call.seq < done]
    was_at_rest = not began or any(began[-1] < seq < done for seq in rests)
    return done < request.seq and (was_at_rest or any(done < seq < request.seq for seq in (*fresh, *rests)))
