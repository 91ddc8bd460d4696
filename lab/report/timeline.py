"""A history as one sentence for each journal record."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lab.history import facts
from lab.history.facts import Request
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS, RESULT_KINDS
from lab.report.text import one_line

_ANSWERS = {
    "absorbed": "absorbed: the service knows that key, and only repeats its answer",
    "aside": "it names no call, so it is no effect",
    "lost": "the service's answer is lost",
}


@dataclass(frozen=True)
class Line:
    seq: int
    t: float
    lane: str
    text: str
    minor: bool = False  # shown only when asked for, or as evidence


def timeline(history: History) -> list[Line]:
    sources = (_lab, _servers, _calls, _turns, _sockets, _provider, _witnesses, _censuses, _imported, _structure)
    lines: dict[int, Line] = {}
    for line in (line for source in sources for line in source(history)):
        lines[line.seq] = line  # where two speak of one record, the later is the more exact
    for remark in _remarks(history):
        said = lines.get(remark.seq)
        lines[remark.seq] = replace(said, text=f"{said.text.rstrip()}; {remark.text}", minor=False) if said else remark
    for seq, server in _servers_by_record(history).items():
        if seq in lines:
            lines[seq] = replace(lines[seq], text=f"[{server}] {lines[seq].text}")
    return [lines[seq] for seq in sorted(lines)]


def _servers_by_record(history: History) -> dict[int, str]:
    """Where there are several servers, which of them was called, published, asked the model or caused an effect."""
    if len({life.server for life in history.servers}) < 2:
        return {}
    found: dict[int | None, str | None] = {}
    for call in history.calls:
        found[call.seq] = found[call.end_seq] = call.server
    for socket in history.sockets:
        found[socket.seq] = found[socket.end_seq] = socket.server
        found |= {frame.seq: socket.server for frame in history.frames_of(socket)}
    for status in history.statuses:
        found[status.seq] = status.server
    for request in history.requests:
        found[request.seq] = found[request.end_seq] = _asking_server(history, request.seq)
    found |= {call.seq: found[call.request] for call in history.tool_calls if call.request in found}
    for effect in history.effects:
        found[effect.seq] = found[effect.happened_seq] = effect.server
    return {seq: server for seq, server in found.items() if seq and server}


def _asking_server(history: History, seq: int) -> str:
    """A request does not say which server made it, so this names each that can have."""
    frozen = {fault.subject for fault in history.faults if fault.kind == "freeze" and fault.open_at(seq)}
    return " or ".join(life.server for life in history.servers if life.open_at(seq) and life.server not in frozen)


def _at(fact: facts.Fact, lane: str, text: str, *, minor: bool = False) -> Line:
    return Line(fact.seq, fact.t, lane, text, minor)


def _ended(span: facts.Span, lane: str, text: str, *, minor: bool = False) -> Iterator[Line]:
    if span.end_seq is not None and span.end_t is not None:
        yield Line(span.end_seq, span.end_t, lane, text, minor)


def _lab(history: History) -> Iterator[Line]:
    for step in history.steps:
        yield _at(step, "step", step.text if step.lane in ("steps", "ending") else f"{step.text}  [{step.lane}]")
    for fault in history.faults:
        yield from _ended(fault, "fault", f"{fault.kind} of {fault.subject} ends")
        yield _at(fault, "fault", f"{fault.kind} {fault.subject}" + (f" ({fault.detail})" if fault.detail else ""))
    for point in history.points:
        name = point.name + (f" ({point.barrier})" if point.barrier else "")
        yield from _ended(point, "barrier", f"{'released' if point.released else 'the peer left'} {name}")
        yield _at(point, "barrier", f"{'parked at' if point.parked else 'passed'} {name}", minor=not point.parked)
    for wait in history.waits:
        what = f"{wait.what.replace('_', ' ')} {wait.subject}".strip()
        goes_on = not wait.met and wait.what == "answer" and wait.seconds < wait.deadline_s
        how = "waited {} for" if wait.met else "still waiting after {} for" if goes_on else "gave up after {} on"
        text = f"{how.format(f'{wait.seconds:.1f} s')}: {what}"
        yield _at(wait, "wait", text + (f"; {wait.seen}" if wait.seen else ""), minor=wait.met or goes_on)
    for each in history.expectations:
        yield _at(each, "expect", f"{one_line(each.what, 60)}: wanted {each.wanted}, saw {each.seen}")
    for obstacle in history.obstacles:
        yield _at(obstacle, "blocked", obstacle.reason)


def _servers(history: History) -> Iterator[Line]:
    for each in history.conversations:
        yield _at(each, "step", f"{each.name} is declared, with confirm: {each.confirm}", minor=True)
    owners: dict[str, str | None] = {}
    for each_lease in history.ownership:
        name, owner = each_lease.conversation, each_lease.server
        yield _at(each_lease, "disk", f"{name} belongs to {owner or 'nobody'}", minor=owners.get(name) == owner)
        owners[name] = owner
    for life in history.servers:
        yield _at(life, "server", f"{life.server} starts")
        yield from _ended(life, "server", f"{life.server} has exited ({life.ending})")


def _calls(history: History) -> Iterator[Line]:
    for call in history.calls:
        what = (
            call.route
            if call.op in ("read", "write")
            else f"{call.op} {one_line(call.text, 60)!r}"
            if call.text
            else call.op
        )
        where = f" to {call.conversation}" if call.conversation and len(history.conversations) > 1 else ""
        yield _at(call, "client", what + where)
        how = call.ending or f"{call.outcome} ({call.status or call.error})"
        answer = f"{call.op}: {how} {one_line(call.answer, 80)}".strip()
        yield from _ended(call, "client", answer, minor=call.outcome == "ok" and not (call.answer or call.ending))
    for read in history.reads:
        if read.complete and not history.conversation(read.conversation).imported:
            lane = "disk" if read.via == "disk" else "client"
            yield from _ended(read, lane, f"the log of {read.conversation} has {len(read.ids)} events")
        elif read.via == "disk" and not read.complete:
            yield from _ended(read, "disk", f"{read.conversation} has no folder on disk", minor=True)


def _turns(history: History) -> Iterator[Line]:
    for status in history.statuses:
        yield _at(status, "events", f"{status.conversation} is {status.status}", minor=status.snapshot)
    for turn in history.turns:
        what = f"the turn of {one_line(turn.text, 40)!r}" if turn.kind == "prompt" else "the replay"
        yield _at(turn, "client", f"{what} begins", minor=turn.kind == "prompt")
        yield from _ended(turn, "events", f"{what} ends: {turn.ending or 'answered'} {one_line(turn.error, 80)}")
    for update in history.updates:
        text = f"{update.kind} {update.status or ''} {one_line(update.text, 70)}"
        yield _at(update, "events", " ".join(text.split()), minor=not update.status)


def _sockets(history: History) -> Iterator[Line]:
    statuses = {status.seq: status for status in history.statuses}
    for socket in history.sockets:
        lane = "events" if socket.own else socket.observer
        start = "live" if not socket.replay else "with replay" if socket.after is None else f"after {socket.after}"
        yield _at(socket, lane, f"connects to the {socket.transport} socket, {start}", minor=socket.own)
        closing = " ".join(str(part) for part in (socket.ending, socket.code, socket.reason) if part)
        yield from _ended(socket, lane, f"socket {closing}", minor=socket.own)
        for frame in history.frames_of(socket):
            event = history.event(socket.conversation, frame.event_id)
            if status := statuses.get(frame.seq):
                yield _at(frame, lane, f"{socket.conversation} is {status.status}", minor=status.snapshot)
            elif event and frame.kind == "durable":
                place = "" if frame.position is None else f"{frame.position}: "
                text = f"{place}{event.kind.replace('_', ' ')} {one_line(event.text, 70)}"
                yield _at(frame, lane, text, minor=not socket.own or event.kind not in CONTENT_KINDS)
            else:
                detail = f"replay ends at {frame.position}" if frame.kind == "sync" else one_line(frame.text, 70)
                yield _at(frame, lane, f"{frame.kind} {detail}", minor=frame.kind != "sync")


def request_name(request: Request) -> str:
    return f"request {request.number}" + ("" if request.actor == "agent" else f" ({request.actor})")


def _provider(history: History) -> Iterator[Line]:
    flaws = {flaw.seq: f", which {flaw.sentence}" for flaw in history.prompt_flaws}
    for request in history.requests:
        name = request_name(request)
        yield _at(request, "provider", f"{name} from {request.conversation}{flaws.get(request.seq, '')}")
        how = "the server hung up" if request.hung_up else request.fault or f"answered {request.status}"
        yield from _ended(request, "provider", f"{name}: {how} {one_line(request.text, 60)}")
    for chunk in history.chunks:
        yield _at(chunk, "provider", f"chunk {one_line(chunk.text, 70)}", minor=True)
    for call in history.tool_calls:
        yield _at(call, "provider", f"the model calls {call.tool} {one_line(call.arguments, 80)}")


def _witnesses(history: History) -> Iterator[Line]:
    happened = set()
    for effect in history.effects:
        key = f" with the key {one_line(effect.key, 60)}" if effect.key else ""
        asks = f"the tool sends {one_line(effect.route, 60)}{key}" if effect.route else "a command asks"
        yield _at(effect, "world", f"{asks} for effect {effect.name}", minor=not effect.route)
        if effect.answer:
            yield from _ended(effect, "world", _ANSWERS.get(effect.answer, f"the service answers {effect.answer}"))
        if effect.happened_seq:
            text = f"EFFECT {effect.name} happens" + " again" * ((effect.token, effect.call_id) in happened)
            happened.add((effect.token, effect.call_id))
            yield Line(effect.happened_seq, effect.happened_t or effect.t, "world", text)
        if effect.hung_up:
            yield from _ended(effect, "world", f"the command for effect {effect.name} is gone")
    for post in history.posts:
        event = history.event(post.conversation or "", post.event_id)
        posted = f"is posted {event.kind if event else post.kind}".replace("_", " ")
        yield _at(post, "webhook", posted + (f", and answers {post.status}" if post.status >= 300 else ""), minor=True)
    for file in history.stored_files:
        if file.writing:
            text = f"the {file.kind} file of {file.conversation} is being replaced, and is {file.state}"
            yield _at(file, "disk", text, minor=file.state != "torn")
    for search in history.searches:
        yield _at(
            search, "disk", f"{len(search.files)} files hold text of {search.conversation}", minor=not search.files
        )


def _censuses(history: History) -> Iterator[Line]:
    alive = defaultdict(list)
    for process in history.processes:
        alive[process.seq].append(one_line(process.command, 40))
    for census in history.censuses:
        text = f"processes of {census.server}, at {census.occasion}: {'; '.join(alive[census.seq]) or 'none'}"
        yield _at(census, "process", one_line(text, 200), minor=True)


def _imported(history: History) -> Iterator[Line]:
    lanes = {
        "user_message": "user",
        "agent_message": "model",
        "action": "model",
        **dict.fromkeys(RESULT_KINDS, "tool"),
    }
    for each in (each for each in history.conversations if each.imported):
        yield _at(each, "step", f"{each.id} is imported", minor=True)
        for event in history.log(each.name):
            kind = event.native_kind if event.kind == "other" else event.kind.replace("_", " ")
            text = f"{event.position}: {kind} {one_line(event.text, 100)}"
            yield _at(event, lanes.get(event.kind, "events"), text, minor=event.kind in ("state", "system"))


def _structure(history: History) -> Iterator[Line]:
    for rule, count in _by_record(history.rules):
        yield _at(rule, "step", f"{count} rules are stated")
    for module, count in _by_record(history.modules):
        yield _at(module, "source", f"{count} modules are read")
    for document in history.api_documents:
        yield _at(document, "client", f"the {document.role} OpenAPI document is read")
    for knock in history.knocks:
        sent = f", {knock.frames} frames, {'closed' if knock.closed else 'left open'}" * (knock.status == 101)
        yield _at(knock, "client", f"{knock.route} with no key: {knock.status or 'no answer'}{sent}", minor=True)
    for program in history.programs:
        said = one_line(program.error or program.answer, 100)
        yield _at(program, "process", f"the SDK's program ends with code {program.exit_code}: {said}")


def _by_record(table: Sequence[facts.Fact]) -> Iterator[tuple[facts.Fact, int]]:
    counts = Counter(each.seq for each in table)
    return ((each, counts[each.seq]) for each in {each.seq: each for each in table}.values())


def _remarks(history: History) -> Iterator[Line]:
    """What was found inside a record that may already have a line."""
    last: dict[tuple[str, str], str] = {}
    for setting in history.settings:
        if last.setdefault((setting.conversation, setting.name), setting.value) != setting.value:
            last[setting.conversation, setting.name] = setting.value
            yield _at(setting, "events", f"{setting.name} is now {setting.value}")
    for seen in history.sightings:
        yield _at(seen, "secret", f"{seen.name} is seen on {seen.surface} ({seen.encoding})")
