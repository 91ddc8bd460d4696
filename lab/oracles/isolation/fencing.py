"""One server owns a conversation at a time. A deposed one does nothing more, and a dead one is in nobody's way."""

from collections import Counter
from itertools import pairwise

from lab.history.facts import Call, ServerLife, Span
from lab.history.history import History
from lab.history.kinds import FILE_KINDS, RUN_OPS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import damaged, describe
from lab.oracles.shared.machine import ahead_s, jumps, wiped
from lab.oracles.shared.ownership import creation, deposed, several_servers
from lab.oracles.shared.stalls import server_held
from lab.oracles.shared.tools import tool_call

_CHANGES = (*RUN_OPS, "queue", "reject", "confirm", "secrets")
_CLOCK_SLACK_S = 0.05
_LATE_S = 3.0  # a server that answers nothing for this long may be as late with a renewal


def judge(history: History) -> Judgement:
    judgement = Judgement()
    if not all(life.leases for life in history.servers):
        return judgement
    for conversation in history.conversations:
        if not damaged(history, conversation.name) & set(FILE_KINDS):
            _Lease(history, conversation.name, judgement).check()
    return judgement


def _may_still_hold(history: History, life: ServerLife, call: Call) -> bool:
    """Return whether a dead server's lease may still stand. One of unknown length gets the benefit of the doubt."""
    now_t = call.t + ahead_s(history, call.server, call.seq, call.seq)
    granted_t = (life.end_t or call.t) + ahead_s(history, life.server, life.seq, life.end_seq or call.seq)
    return life.lease_s is None or now_t < granted_t + life.lease_s


class _Lease:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        self._readings = [each for each in history.ownership if each.conversation == conversation]

    def check(self) -> None:
        self._check_renewed()
        self._check_handovers()
        self._check_one_owner()
        self._check_not_hidden()
        self._check_deposed_calls()
        self._check_deposed_effects()
        self._check_deposed_writes()

    def _ending(self, server: str, first: int, last: int) -> bool:
        faults = (each for each in self._history.faults if each.subject == server and each.kind in ("kill", "stop"))
        return any(each.overlaps(first, last) for each in faults)

    def _check_renewed(self) -> None:
        """Flag a lease that lapsed while its holder was alive, and free to renew it."""
        history, made = self._history, creation(self._history, self._name)
        for reading in self._readings:
            life = history.life(reading.server, reading.seq)
            if not (made and life and life.renews and life.lease_s) or reading.remaining_s is None:
                continue
            if any(0 <= reading.t - jump.t < life.lease_s for jump in jumps(history, life.server)):
                continue  # it need not have renewed by its new time yet
            remaining_s = reading.remaining_s - ahead_s(history, life.server, reading.seq, reading.seq)
            granted_t = reading.t + remaining_s - life.lease_s
            since = max((each.seq for each in history.steps if each.t < granted_t), default=0)
            if server_held(history, max(since, life.seq), reading.seq):
                continue
            if remaining_s > 0:
                self._judgement.exercised |= reading.t - max(made.t, life.t) > life.lease_s
            elif any(w.what == "health" and w.t > granted_t and w.seconds > _LATE_S for w in history.waits):
                self._judgement.unjudged.append(f"the lease of {self._name!r} lapsed while its server was stalled")
            else:
                message = f"Server {life.server!r} is alive, and let its lease of {self._name!r} lapse."
                self._judgement.flag("lease-lapsed", message, made, reading)
                return

    def _check_handovers(self) -> None:
        for before, after in pairwise(self._readings):
            if before.server and after.server and before.server != after.server:
                self._judgement.exercised = True
                left_s = (before.remaining_s or 0.0) - (after.t - before.t)
                left_s -= ahead_s(self._history, after.server, before.seq, after.seq)  # it goes by its own clock
                if left_s > _CLOCK_SLACK_S and not self._ending(before.server, before.seq, after.seq):
                    message = (
                        f"Server {after.server!r} took {self._name!r} from {before.server!r}, which was alive and "
                        f"had {left_s:.0f} s of its lease left."
                    )
                    self._judgement.flag("lease-stolen", message, before, after)

    def _check_one_owner(self) -> None:
        """Flag a second server that accepts a change during the first one's work, with no lease handed over."""
        history, name = self._history, self._name
        asked = [call for call in history.calls_of(name, *RUN_OPS) if call.outcome == "ok"]
        work: list[Span] = [*history.requests_of(name), *(e for e in history.effects if e.conversation == name)]
        for call in history.calls_of(name, *_CHANGES):
            for span in work:
                starter = next((each for each in reversed(asked) if each.seq < span.seq), None)
                end = call.end_seq or 0
                if not (starter and starter.server != call.server and span.seq < call.seq and span.open_at(end)):
                    continue
                life = history.life(starter.server, starter.seq)
                if not (life and life.open_at(end)) or self._ending(starter.server, starter.seq, end):
                    continue
                self._judgement.exercised = True
                leased = any(each.remaining_s is not None and each.seq < call.seq for each in self._readings)
                stayed = not any(e.server == call.server and e.seq > starter.seq for e in self._readings)
                if call.outcome == "ok" and (stayed or not leased):
                    message = (
                        f"Server {call.server!r} accepted a {call.op} for {name!r} while {starter.server!r} was "
                        "running it, with no lease handed over."
                    )
                    self._judgement.flag("two-owners", message, starter, span, call, end)
                    return

    def _check_not_hidden(self) -> None:
        history, made = self._history, creation(self._history, self._name)
        gone = min((call.seq for call in history.calls_of(self._name, "delete")), default=None)
        for call in history.calls_of(self._name, *_CHANGES, "history", "status"):
            life, end = history.life(call.server, call.seq), call.end_seq or call.seq
            if not (made and life and made.ended_before(life.seq)) or (gone and gone < end):
                continue
            others = [each for each in history.servers if each is not life and each.seq < end]
            if any(not each.ended_before(call.seq) for each in others):
                continue
            if wiped(history, self._name, call.seq):
                continue  # no lease hides what is not there
            self._judgement.exercised = True
            if call.status == 404:
                ends = [each for each in history.faults if each.kind in ("kill", "stop") and each.seq < call.seq]
                message = f"With its last owner dead, {self._name!r} is not found: {call.op} gave 404."
                after, pid1 = ends[-1].kind if ends else "exit", "yes" if any(each.pid1 for each in others) else "no"
                lease = "unexpired" if any(_may_still_hold(history, each, call) for each in others) else None
                self._judgement.flag("hidden", message, *ends[-1:], life, end, after=after, pid1=pid1, lease=lease)
                return

    def _check_deposed_calls(self) -> None:
        history, name = self._history, self._name
        for call in history.calls_of(name, "delete"):
            since = deposed(history, name, call.server, call.seq)
            looks = (read for read in history.reads if read.conversation == name and read.via == "disk")
            after = next((read for read in looks if call.ended_before(read.seq)), None)
            if since and after and not after.complete:
                message = f"Server {call.server!r} deleted {name!r} after {since.server!r} had taken it over."
                self._judgement.flag("deposed-delete", message, since, call, after)
        for read in history.reads_of(name, "rest"):
            since = deposed(history, name, read.server, read.seq)
            stored = (event for event in history.events if event.conversation == name and event.position is not None)
            known = {event.id for event in stored if event.seq < read.seq}
            if since and (lacking := known - set(read.ids)):
                message = (
                    f"Server {read.server!r} answers for {name!r} after {since.server!r} has taken it over, with a "
                    f"history that lacks {len(lacking)} events."
                )
                self._judgement.flag("stale-read", message, since, read.end_seq)
                return

    def _check_deposed_effects(self) -> None:
        """Flag an effect that a deposed server began. A command that was already running at the takeover is not new."""
        history, name = self._history, self._name
        for effect in history.effects:
            since = deposed(history, name, effect.server, effect.seq) if effect.conversation == name else None
            if not (since and effect.happened_seq and effect.call_id):
                continue
            census = {each.seq for each in history.censuses if each.call == effect.seq and each.server == effect.server}
            born = [
                each.started_t for each in history.processes if each.seq in census and each.call_id == effect.call_id
            ]
            if born and min(born) > since.t - _CLOCK_SLACK_S and not effect.embedded:
                asked = [
                    call
                    for call in history.calls_of(name, *RUN_OPS)
                    if call.server == effect.server and call.outcome != "fail" and since.seq < call.seq < effect.seq
                ]
                message = (
                    f"Server {effect.server!r} started effect {effect.name!r} after {since.server!r} had taken "
                    f"{name!r} over."
                )
                by = "new-run" if asked else "run-under-way"
                made = tool_call(history, effect.call_id)
                action = "before-takeover" if made and made.request < since.seq else None
                self._judgement.flag(
                    "deposed-effect", message, since, *asked[-1:], effect.happened_seq, by=by, action=action
                )

    def _check_deposed_writes(self) -> None:
        """Flag a stored event that only the deposed server published, and that was not on disk at the takeover."""
        history, name = self._history, self._name
        disk = history.reads_of(name, "disk")
        for socket in history.sockets:
            for frame in history.frames_of(socket) if socket.own and socket.conversation == name and disk else ():
                since = deposed(history, name, socket.server, frame.seq) if frame.event_id in disk[-1].ids else None
                then = next((read for read in disk if since and read.seq > since.seq), None)
                if since and then and frame.event_id not in then.ids:
                    what = describe(history.event(name, frame.event_id))
                    message = f"Server {socket.server!r} stored the {what} after {since.server!r} had taken over."
                    self._judgement.flag("deposed-write", message, since, frame, disk[-1])
                    return
        twice = [position for position, count in Counter(disk[-1].positions if disk else ()).items() if count > 1]
        if twice and self._readings and several_servers(history) and not damaged(history, name):
            message = f"Two events of {name!r} are stored at position {twice[0]}: two servers wrote to its log."
            self._judgement.flag("deposed-write", message, disk[-1])
