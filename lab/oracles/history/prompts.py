"""What an agent has heard and kept, judged from its prompts and its answers."""

from lab.history.facts import Call, Request
from lab.history.history import History
from lab.oracles.history.departures import Departure, Departures
from lab.oracles.history.transcript import Entry, Transcript
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, all_requests, disturbance
from lab.oracles.shared.messages import doubled_messages, squeezed
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.ownership import carried_across
from lab.oracles.shared.rests import next_settle

_SAYS = {
    "forgotten": "is missing from",
    "altered": "is changed in",
    "repeated": "is more than once in",
    "left-behind": "is on a branch that the user has left, and is in",
}


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for name in (each.name for each in history.conversations):
        if history.calls_for(name, "other-agent"):  # which writes the prompts, and is not the one under test
            continue
        tasks = [call.call_id for call in history.tool_calls if (call.conversation, call.purpose) == (name, "delegate")]
        for transcript in (Transcript(history, name, task) for task in (None, *tasks)):
            departures = Departures(history, transcript)
            for departure in departures:
                _flag(history, departure, judgement)
            judgement.exercised |= departures.compared
        if turns := [call for call in history.calls_of(name) if call.is_turn]:
            _check_turns(history, name, turns, judgement)
    return judgement


def _named(entry: Entry) -> str:
    of = {"call": " of", "result": " of the call of"}.get(entry.kind, "")
    return f"{entry.kind}{of} {quoted(entry.text)}"


def _flag(history: History, departure: Departure, judgement: Judgement) -> None:
    entry, request, name = departure.entry, departure.request, departure.request.conversation
    if departure.how == "trimmed":
        judgement.unjudged.append("a long prompt left out its oldest turns, which may not have fit")
        return
    if departure.how == "forgotten" and _follows_a_hang_up(history, request):
        return
    cause = disturbance(history, name, entry.fact.seq, request.seq, faults_first=True)
    says = f"comes after the later {_named(departure.other)} in" if departure.other else _SAYS[departure.how]
    how = {"after": cause.kind, "lost": entry.kind, "actor": None if request.actor == "agent" else request.actor}
    if history.can("history"):
        how["across"] = carried_across(history, name, entry.fact.seq, request.seq)
        how["overlap"] = Overlaps(history).during(name, entry.fact.seq, entry.fact.seq, until=request.seq)
    message = f"The earlier {_named(entry)} {says} the model's next prompt."
    judgement.flag(departure.how, message, entry.fact, cause.fact, request, **how)


def _check_turns(history: History, name: str, turns: list[Call], judgement: Judgement) -> None:
    """Where each turn is one call, there is no log by which to judge whether a message arrived."""
    for send in (call for call in turns if call.op == "send" and call.outcome == "ok"):
        _check_heard(history, name, send, judgement)
    for send, request in doubled_messages(history, name):
        message = f"The message {quoted(send.text)} was sent once, and the model was shown it twice."
        judgement.flag("heard-twice", message, send, request)
    for request in history.requests_of(name):
        _check_results(history, request, judgement)
    for read in history.calls_of(name, "history"):
        _check_history(history, name, read, judgement)


def _check_heard(history: History, name: str, send: Call, judgement: Judgement) -> None:
    if any(send.seq in request.quotes for request in all_requests(history, name)):
        judgement.exercised = True
    elif send.text.strip() and (rest := next_settle(history, name, send.end_seq or END)):
        message = f"The message {quoted(send.text)} got an answer with no error, and the model never saw it."
        judgement.flag("never-heard", message, send, send.end_seq, rest)


def _follows_a_hang_up(history: History, request: Request) -> bool:
    """Return whether a request may be the work of a turn that the client left, and that the agent went on with."""
    rests = [wait.seq for wait in history.waits_of(request.conversation, "settle") if wait.seq < request.seq]
    return any(max([0, *rests]) < e.seq < request.seq for e in history.calls_of(request.conversation, "hangup"))


def _check_history(history: History, name: str, read: Call, judgement: Judgement) -> None:
    """Flag a history that lacks the message, or the model's last words, of a turn that had been answered."""
    if read.outcome != "ok":
        return
    text = squeezed("".join(piece.text for piece in history.pieces if piece.call == read.seq))
    transcript, with_calls = Transcript(history, name), {call.request for call in history.tool_calls}
    for entry in transcript.entries:
        asked = entry.said_in or next((each for each in transcript.requests if entry.fact.seq in each.quotes), None)
        is_kept = entry.kind in ("message", "answer") and entry.fact.seq not in with_calls
        if is_kept and asked and transcript.saved_at(entry, asked) < read.seq:
            judgement.exercised = True
            if squeezed(entry.text[:60]) not in text:
                cause = disturbance(history, name, entry.fact.seq, read.seq, faults_first=True)
                message = f"The {_named(entry)} is of a turn that had been answered, and the history lacks it."
                how = {"after": cause.kind, "lost": entry.kind}
                judgement.flag("missing-from-history", message, entry.fact, cause.fact, read, **how)
                return


def _check_results(history: History, request: Request, judgement: Judgement) -> None:
    """Flag a call that never reached the service, and that was answered with the result of an earlier one."""
    results = [each for each in history.prompt_of(request) if each.result_of]
    calls = [call for call in history.tool_calls if call.conversation == request.conversation]
    for call in (each for each in calls if each.seq < request.seq and each.shown):
        namesakes = [each for each in calls if each.call_id == call.call_id and each.seq <= call.seq]
        own = [each.text for each in results if each.result_of == call.call_id]
        ran = any(each.call_id == call.call_id and call.seq < each.seq < request.seq for each in history.effects)
        earlier = any(each.call_id == call.call_id and each.happened_seq for each in history.effects)
        if len(namesakes) == len(own) > 1 and own[-1] == own[0] and earlier and not ran:
            message = f"{call.shown} never ran, and the model was given the result of an earlier call with its id."
            judgement.flag("wrong-result", message, namesakes[0], call, request)
