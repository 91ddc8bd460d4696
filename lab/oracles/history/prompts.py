"""What an agent has heard and kept, judged from its prompts and its answers alone."""

from collections import Counter

from lab.history.facts import TEXT_CHARS, Call, Fact, Request
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, all_requests, disturbance
from lab.oracles.shared.messages import squeezed
from lab.oracles.shared.rests import next_settle

# The lab does not know how much an agent lets a prompt hold. Past either of these, the oldest turns may not have fit.
_MANY_WORDS, _MANY_MESSAGES = 2000, 8


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        name = conversation.name
        turns = [call for call in history.calls_of(name) if call.is_turn]
        for send in (call for call in turns if call.op == "send" and call.outcome == "ok"):
            _check_heard(history, name, send, judgement)
        for request in history.requests_of(name) if turns else ():
            _check_once(history, name, request, judgement)
            if history.can("own-history"):  # or else the lab's own client is what remembers
                _check_kept(history, turns, request, judgement)
            _check_results(history, request, judgement)
        for read in history.calls_of(name, "history") if turns else ():
            _check_history(history, turns, read, judgement)
    return judgement


def _check_heard(history: History, name: str, send: Call, judgement: Judgement) -> None:
    if any(send.seq in request.quotes for request in all_requests(history, name)):
        judgement.exercised = True
    elif send.text.strip() and (rest := next_settle(history, name, send.end_seq or END)):
        message = f"The message {quoted(send.text)} got an answer with no error, and the model never saw it."
        judgement.flag("never-heard", message, send, send.end_seq, rest)


def _check_once(history: History, name: str, request: Request, judgement: Judgement) -> None:
    sends = {call.text: call for call in history.calls_of(name, "send")}
    held = Counter(each.text for each in history.prompt_of(request) if each.role == "user" and each.text in sends)
    for text in (text for text, count in held.items() if count > 1):
        message = f"The message {quoted(text)} was sent once, and the model was shown it twice."
        judgement.flag("heard-twice", message, sends[text], request)


def _saved(history: History, turns: list[Call], until: int) -> list[list[Call | Request]]:
    """Return, for each turn that had been answered by a record, its message and the model's last words in it."""
    saved = []
    for turn in (each for each in turns if each.outcome == "ok" and each.ended_before(until)):
        asked = [each for each in history.requests_of(turn.conversation or "") if turn.open_at(each.seq)]
        is_alone = not any(each is not turn and each.overlaps(turn.seq, turn.end_seq or END) for each in turns)
        said: list[Call | Request] = [turn] if any(turn.seq in each.quotes for each in asked) else []
        cancels = (each for each in history.calls_of(turn.conversation or "", "interrupt") if each.outcome != "fail")
        if is_alone and turn.ending == "finished" and not any(turn.open_at(each.seq) for each in cancels):
            said += [each for each in asked[-1:] if each.finished and each.text.strip() and not each.quirk]
        saved += [said] if said else []
    return saved


def _check_kept(history: History, turns: list[Call], request: Request, judgement: Judgement) -> None:
    # A turn that overlaps another may have read the conversation before the other wrote to it.
    under_way = [turn.seq for turn in turns if turn.open_at(request.seq)]
    if request.partial or not under_way or _follows_a_hang_up(history, request):
        return
    saved = _saved(history, turns, min(under_way))
    lost = [[each for each in said if each.seq not in request.quotes] for said in saved]
    judgement.exercised |= bool(saved)
    if not any(lost):
        return
    oldest = sum(map(bool, lost))
    if lost[:oldest] == saved[:oldest] and _may_be_full(history, request):
        judgement.unjudged.append("a long prompt left out its oldest turns, which may not have fit")
    else:
        first = next(each for said in lost for each in said)
        _flag_lost(history, "forgotten", "the model's next prompt", first, request, judgement)


def _follows_a_hang_up(history: History, request: Request) -> bool:
    """Return whether a request may be the work of a turn that the client left, and that the agent went on with."""
    rests = [wait.seq for wait in history.waits_of(request.conversation, "settle") if wait.seq < request.seq]
    return any(max([0, *rests]) < e.seq < request.seq for e in history.calls_of(request.conversation, "hangup"))


def _may_be_full(history: History, request: Request) -> bool:
    earlier = [each for each in history.requests_of(request.conversation) if each.seq <= request.seq]
    words = max(each.words for each in earlier) - earlier[0].words  # the first has all that the agent itself adds
    was_cut = any(len(call.text) > TEXT_CHARS for call in history.calls_of(request.conversation, "send"))
    is_long = was_cut or words > _MANY_WORDS or len(history.prompt_of(request)) >= _MANY_MESSAGES
    return is_long or any(each.overflow for each in earlier)


def _check_history(history: History, turns: list[Call], read: Call, judgement: Judgement) -> None:
    if read.outcome != "ok":
        return
    text = squeezed("".join(piece.text for piece in history.pieces if piece.call == read.seq))
    saved = [each for said in _saved(history, turns, read.seq) for each in said]
    judgement.exercised |= bool(saved)
    if lost := next((each for each in saved if squeezed(each.text[:60]) not in text), None):
        _flag_lost(history, "missing-from-history", "the history", lost, read, judgement)


def _flag_lost(
    history: History, code: str, where: str, lost: Call | Request, proof: Fact, judgement: Judgement
) -> None:
    cause = disturbance(history, lost.conversation, lost.seq, proof.seq, faults_first=True)
    what = "message" if isinstance(lost, Call) else "answer"
    message = f"The {what} {quoted(lost.text)} is of a turn that had been answered, and {where} lacks it."
    judgement.flag(code, message, lost, cause.fact, proof, after=cause.kind, lost=what)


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
