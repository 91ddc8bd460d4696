"""A consumer that merges events by id ends with the whole history.

Duplicates and disorder are the nature of such a stream, and are not judged.
"""

from lab.history.facts import Socket
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import catch_ups, damaged, describe
from lab.oracles.streams.sequence import compare


def judge(history: History) -> Judgement:
    judgement = Judgement()
    consumers: dict[tuple[str, str], list[Socket]] = {}
    for socket in history.sockets:
        if socket.resumes_by == "ids" and not socket.own:
            consumers.setdefault((socket.observer, socket.conversation), []).append(socket)
        life = history.life(socket.server, socket.seq)
        troubled = any(e.overlaps(socket.seq, socket.end_seq or 0) and e.kind != "inject" for e in history.faults)
        gone = any(call.seq < (socket.end_seq or 0) for call in history.calls_of(socket.conversation, "delete"))
        if socket.ending == "failed" and life and life.ready_seq and not (troubled or gone):
            message = f"The client {socket.client} failed on a healthy server: {quoted(socket.reason)}."
            judgement.flag("client-failed", message, socket, socket.end_seq, **_kind(socket))
    for sockets in consumers.values():
        _check(history, sockets, judgement)
    return judgement


def _kind(socket: Socket) -> dict[str, str]:
    return {"client": socket.client.split()[0]} if socket.client else {}


def _check(history: History, sockets: list[Socket], judgement: Judgement) -> None:
    conversation = sockets[0].conversation
    frames = [frame for socket in sockets for frame in history.frames_of(socket)]
    spoilt = damaged(history, conversation)
    # A state update is stamped before it is stored, so a replay by time may rightly pass it by.
    log = [event for event in history.log(conversation) if event.kind != "state" and event.id not in spoilt]
    owed_from = 0
    for socket in sockets:
        if not socket.replay:
            owed_from = _live_start(history, socket)
        for wait in catch_ups(history, socket):
            owed = [each.id for each in log if wait.ref is not None and owed_from <= (each.position or 0) <= wait.ref]
            judgement.exercised |= bool(owed)
            if gaps := compare(owed, (frame.event_id for frame in frames if frame.seq < wait.seq)).gaps:
                message = (
                    f"Observer {socket.observer!r} lacks {len(gaps)} of {len(owed)} events with its socket open and "
                    f"idle; the first is the {describe(history.event(conversation, gaps[0]))}."
                )
                reconnected = "no" if socket is sockets[0] else "yes"
                judgement.flag("incomplete", message, socket, wait, reconnected=reconnected, **_kind(socket))
                return


def _live_start(history: History, socket: Socket) -> int:
    """Return the first position that a live-only socket is surely owed: that of a message sent after it subscribed."""
    frames = history.frames_of(socket)
    sends = history.calls_of(socket.conversation, "send", "queue")
    sent = {call.text for call in sends if frames and call.seq > frames[0].seq}
    got = {frame.event_id for frame in frames}
    log = history.log(socket.conversation)
    owed = (event for event in log if event.id in got or (event.kind == "user_message" and event.text in sent))
    return next((event.position or 0 for event in owed), len(log) + 10**9)
