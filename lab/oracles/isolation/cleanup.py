"""A delete, a timeout, a shutdown and a failed create leave nothing of theirs behind. A shutdown also ends."""

from lab.history.facts import CLOCK_TICK_S, Call, Census, Process, Read, Span, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import database_faults
from lab.oracles.shared.ownership import several_servers
from lab.oracles.shared.stalls import BUSY_SILENCE_S, server_held
from lab.oracles.shared.subagents import actor_of, subagent_periods, subagent_processes
from lab.oracles.shared.tools import outlives_its_action, starts_a_job, tool_call

_OCCASIONS = {
    "delete": "a delete",
    "create": "a failed create",
    "timeout": "a timeout",
    "stop": "a shutdown",
    "subagent": "a sub-agent had ended",
}


def judge(history: History) -> Judgement:
    judgement = Judgement()
    calls = {call.seq: call for call in history.calls}
    for census in history.censuses:
        call = calls.get(census.call or 0)
        if census.occasion not in _OCCASIONS or (call and _overtaken(history, census, call)):
            continue
        if call and server_held(history, call.end_seq or call.seq, census.seq):
            _check_folder(history, census, call, judgement)
            continue
        judgement.exercised = True
        _check_processes(history, census, call, judgement)
        if call and census.occasion != "create":
            _check_effects(history, census, call, judgement)
        if call and census.conversation:
            _check_folder(history, census, call, judgement)
            _check_text(history, call, judgement)
        if call and census.occasion == "delete":
            _check_requests(history, census, call, judgement)
    for wait in history.waits:
        if wait.what == "exit" and not wait.met:
            _check_shutdown(history, wait, judgement)
    return judgement


def _check_shutdown(history: History, wait: Wait, judgement: Judgement) -> None:
    """Judge a server that is still there at the end of the time that it was given to shut down.

    It may wait for a command that is under way, whose outcome it would lose. It may not wait for the model.
    """
    life = history.life(wait.subject, wait.seq)
    stops = (each for each in history.faults if (each.kind, each.subject) == ("stop", wait.subject))
    stop = next((each for each in stops if life and life.seq < each.seq < wait.seq), None)
    if not stop:
        return
    said = f"{wait.subject!r} was told to shut down, and was still there after {wait.t - stop.t:.0f} s"
    holds: list[Span] = [each for each in history.faults if (each.kind, each.subject) == ("freeze", wait.subject)]
    holds += [*database_faults(history), *(each for each in history.points if each.holds_server), *history.effects]
    holds = [each for each in holds if each.overlaps(stop.seq, wait.seq)]
    free_since = max([stop.t, *(each.end_t or wait.t for each in holds)])
    if wait.t - free_since - wait.lag_s < BUSY_SILENCE_S:
        too_soon = wait.t - stop.t - wait.lag_s < BUSY_SILENCE_S
        why = f"a hang takes {BUSY_SILENCE_S:g} s to tell" if too_soon else "it was held, or a command was under way"
        judgement.unjudged.append(f"{said}; {why}")
        return
    asking = next((each for each in history.requests if each.open_at(wait.seq)), None)
    message = f"The server {said}" + (", with a request to the model open." if asking else ".")
    waits_for = "model" if asking else "nothing"
    judgement.flag("shutdown-hangs", message, stop, asking, wait, waits_for=waits_for, actor=actor_of(asking))


def _overtaken(history: History, census: Census, call: Call) -> bool:
    """Return whether what is there afterwards may be the work of another create."""
    made = [
        each
        for each in history.calls_of(census.conversation, "create")
        if each is not call and each.outcome != "fail" and each.seq < census.seq
        if census.occasion == "create" or each.seq > call.seq
    ]
    return bool(census.conversation and made)


def _owned(history: History, census: Census, call: Call | None) -> list[Process]:
    """Return the processes that should have ended by a census. What a killed server left belongs to no later one."""
    born_t = max(life.t for life in history.servers if life.server == census.server and life.seq < census.seq)
    alive = [each for each in history.processes if each.seq == census.seq and each.started_t >= born_t]
    if census.occasion == "stop":
        return alive
    if census.occasion == "subagent":
        periods = subagent_periods(history, census.conversation or "")
        alive = [each for each in alive if any(began < each.started_t < ended for began, ended in periods)]
    if call and census.occasion == "timeout":
        spawned = (each for each in alive if each.started_t >= call.t - CLOCK_TICK_S)
        return [each for each in spawned if each.role != "multiplexer" and not each.conversation]
    name = census.conversation
    shared = any(each.forked_from and name in (each.name, each.forked_from) for each in history.conversations)
    return [] if shared else [each for each in alive if each.conversation == name]


def _check_processes(history: History, census: Census, call: Call | None, judgement: Judgement) -> None:
    """Flag the processes that are left. A sub-agent's are reported apart, so that neither hides the other."""
    stops = [each for each in history.faults if each.kind == "stop" and each.seq < census.seq]
    cause = stops[-1] if census.occasion == "stop" else call
    left = _owned(history, census, call)
    delegated = subagent_processes(history, left, cause.seq) if cause else []
    groups: dict[tuple[str, str | None], list[Process]] = {}
    for each in left:
        detached = outlives_its_action(history, each.call_id, background_counts=False)
        key = "detached-left" if detached else "process-left", "subagent" if each in delegated else None
        groups.setdefault(key, []).append(each)
    for (code, during), group in groups.items():
        worst = max(group, key=lambda each: ("multiplexer", "helper", "command").index(each.role))
        more = f" and {len(group) - 1} more" if len(group) > 1 else ""
        message = f"After {_OCCASIONS[census.occasion]}, {quoted(worst.command)}{more} still ran."
        owner = worst.conversation if worst.role == "command" else None  # a helper may be no terminal's
        kind = {"terminal": history.conversation(owner).terminal or None} if owner else {}
        job = "background" if all(starts_a_job(history, e.call_id) for e in group if e.role == "command") else None
        kind |= {"job": job} if owner and job else {}
        judgement.flag(code, message, cause, census, after=census.occasion, role=worst.role, during=during, **kind)


def _check_requests(history: History, census: Census, call: Call, judgement: Judgement) -> None:
    """Flag a request after a delete's census. One that was on its way has come by then, and a title is no run's."""
    name = census.conversation or ""
    shared = any(each.forked_from == name for each in history.conversations)
    if shared or several_servers(history):
        return
    for requests in history.requests_of(name, "agent"), history.requests_of(name, "subagent"):
        if request := next((each for each in requests if each.seq > census.seq), None):
            message = f"After a delete of {name!r}, the model was still asked on its behalf."
            judgement.flag("request-afterwards", message, call, call.end_seq, request, actor=actor_of(request))


def _check_effects(history: History, census: Census, call: Call, judgement: Judgement) -> None:
    for effect in history.effects:
        if census.occasion == "timeout":
            owned = effect.call == call.seq
        else:
            life = history.life(call.server, call.seq)
            made = [each.seq for each in history.tool_calls if each.call_id == effect.call_id]
            owned = effect.conversation == census.conversation and bool(life and made and made[0] > life.seq)
        if owned and call.ended_before(effect.happened_seq or 0) and not effect.hung_up:
            detached = outlives_its_action(history, effect.call_id, background_counts=False)
            detached |= effect.via == "mcp"  # a server that has been asked may carry on
            message = f"After {_OCCASIONS[census.occasion]}, its command still had the effect {effect.name!r}."
            actor = actor_of(tool_call(history, effect.call_id))
            code = "detached-left" if detached else "effect-afterwards"
            judgement.flag(code, message, call, call.end_seq, effect.happened_seq, after=census.occasion, actor=actor)


def _check_folder(history: History, census: Census, call: Call, judgement: Judgement) -> None:
    reads = (each for each in history.reads if each.conversation == census.conversation and each.via == "disk")
    later = [each for each in reads if each.seq > census.seq]
    remade = any(each.seq > call.seq for each in history.calls_of(census.conversation, "create"))
    if remade or census.occasion != "delete" or several_servers(history):
        later = later[:1]  # after that, it may rightly be there again
    if server_held(history, call.end_seq or call.seq, census.seq):  # then only the last look is fair
        later = later[1:][-1:]
    judgement.exercised |= bool(later)
    if read := next((each for each in later if each.complete), None):
        failed = any(fault.kind == "disk" and call.open_at(fault.seq) for fault in history.faults)
        message = f"After {_OCCASIONS[census.occasion]}, the folder of {census.conversation!r} is still there."
        how = {"after": "disk" if failed else census.occasion, "by": _made_again_by(history, census, read)}
        judgement.flag("folder-left", message, call, call.end_seq, read, **how)


def _made_again_by(history: History, census: Census, read: Read) -> str | None:
    """Return what made a removed folder again. One that lacks its first event was made by a late write."""
    if read.ids:
        return None if 0 in read.positions else "late-event"
    working = any(census.seq < each.seq < read.seq for each in history.requests_of(read.conversation, "subagent"))
    return "subagent" if working else None


def _check_text(history: History, call: Call, judgement: Judgement) -> None:
    for search in history.searches:
        if search.call == call.seq and search.files:
            where = search.files[0] + (f" and {len(search.files) - 1} more files" if len(search.files) > 1 else "")
            message = f"After a delete of {search.conversation!r}, {quoted(search.texts[0])} is still in {where}."
            judgement.flag("text-left", message, call, call.end_seq, search)
