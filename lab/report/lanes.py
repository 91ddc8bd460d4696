"""A history laid out for the page: a lane for each party, with its lines, intervals and bands."""

from collections.abc import Iterable

from msgspec import Struct

from lab.history.facts import Fault, Span
from lab.history.history import History
from lab.history.records import Entry
from lab.report.timeline import request_name, timeline

_LAB, _LOG, _PROVIDER, _WORLD = "lab", "published events", "provider", "effects"
_LANES = {"events": _LOG, "world": _WORLD, "process": "processes", "secret": "secrets", "webhook": "webhooks"}
_OF_THE_LAB = ("step", "wait", "expect", "blocked", "fault", "barrier")
_AT_POINTS = {
    "provider": _PROVIDER,
    "hold": _PROVIDER,
    "effect": _WORLD,
    "mcp": _WORLD,
    "store": "disk",
    "webhook": "webhooks",
}
_ORDER = ("lab", "user", "client", "socket", "server", "published", "model", "provider", "tool", "effects")


class Row(Struct, array_like=True):
    seq: int
    t: float
    lane: str
    text: str
    minor: bool
    kind: str


class Interval(Struct, array_like=True):
    lane: str
    first: int
    last: int | None  # None: it never ended
    kind: str  # ok, fail, unknown, life, fault or barrier
    text: str


class Layout(Struct):
    lanes: list[str]
    rows: list[Row]
    intervals: list[Interval]

    def add_plain_rows(self, entries: Iterable[Entry]) -> None:
        """Give a row to each of these records, which the timeline has no sentence for."""
        for entry in entries:
            kind = str(entry.record.__struct_config__.tag).replace("_", " ")
            self.rows.append(Row(entry.seq, round(entry.t, 4), _LAB, kind, True, _LAB))
            self.lanes = sorted({_LAB: None, **dict.fromkeys(self.lanes)}, key=_rank)
        self.rows.sort(key=lambda row: row.seq)


def layout(history: History) -> Layout:
    placed: dict[int | None, str] = {}
    intervals = []
    observers = {each.observer for each in history.sockets if not each.own}

    def place(span: Span, lane: str, kind: str, text: str) -> None:
        placed[span.seq] = placed[span.end_seq] = lane
        intervals.append(Interval(lane, span.seq, span.end_seq, kind, text))

    for life in history.servers:
        place(life, _named("server", life.server), "life", f"{life.server} is alive")
    for call in history.calls:
        place(call, "client" if call.client in ("steps", "ending") else f"client {call.client}", call.outcome, call.op)
    for socket in (each for each in history.sockets if not each.own):
        place(socket, f"socket {socket.observer}", "life", f"{socket.observer} is connected")
    for request in history.requests:
        place(request, _PROVIDER, "ok" if request.finished else "fail", request_name(request))
    for effect in history.effects:
        place(effect, _WORLD, "ok" if effect.happened_seq else "fail", f"the command for {effect.name}")
    for point in history.points:
        family, _, rest = point.name.partition("/")
        placed[point.seq] = lane = _AT_POINTS.get(family) or f"socket {rest.partition('/')[0]}"
        if point.parked:
            place(point, lane, "barrier", f"parked at {point.name}")
    for fault in history.faults:
        placed[fault.seq] = lane = _struck(fault, history, observers)
        placed.setdefault(fault.end_seq, lane)
        back = [life.ready_seq for life in history.servers if life.server == fault.subject and life.seq > fault.seq]
        lasts = fault.kind in ("cut", "degrade", "freeze", "deafen")
        last = (back[0] if back else None) if fault.kind in ("kill", "stop") else fault.end_seq if lasts else fault.seq
        intervals.append(Interval(lane, fault.seq, last, "fault", f"{fault.kind} {fault.subject}"))
    rows = []
    for line in timeline(history):
        lane = (
            f"socket {line.lane}"
            if line.lane in observers
            else _LAB
            if line.lane in _OF_THE_LAB
            else _LANES.get(line.lane, line.lane)
        )
        minor = line.minor or line.lane == "step"
        rows.append(Row(line.seq, round(line.t, 4), placed.get(line.seq, lane), line.text.rstrip(), minor, line.lane))
    lanes = dict.fromkeys([*(row.lane for row in rows), *(each.lane for each in intervals)])
    return Layout(sorted(lanes, key=_rank), rows, intervals)


def _named(kind: str, name: str) -> str:
    return kind if name == kind else f"{kind} {name}"


def _struck(fault: Fault, history: History, observers: set[str]) -> str:
    if fault.kind in ("disk", "damage", "unsynced"):
        return "disk"
    if fault.subject in observers:
        return f"socket {fault.subject}"
    if any(life.server == fault.subject for life in history.servers):
        return _named("server", fault.subject)
    return {"api": "client", "provider": _PROVIDER}.get(fault.subject, _LAB)


def _rank(lane: str) -> int:
    return _ORDER.index(word) if (word := lane.split()[0]) in _ORDER else len(_ORDER)
