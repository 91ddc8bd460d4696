"""Where two histories first differ. Each strand is compared by itself, since strands race, and ids become ordinals."""

from collections import defaultdict
from itertools import zip_longest

from msgspec import Struct

from lab.history.facts import Fact
from lab.history.fingerprint import outcome
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS
from lab.report.text import one_line

_Strands = dict[str, list[tuple[object, str, Fact]]]
"""For each thing in a strand: what is compared, how it is told, and where it is."""


class Side(Struct, frozen=True):
    seq: int
    t: float
    text: str


class Divergence(Struct, frozen=True):
    strand: str
    index: int  # from 1
    first: Side | None  # None: that run's strand has ended
    second: Side | None


def divergences(first: History, second: History) -> list[Divergence]:
    """The first of each strand, the earliest first."""
    found, ours, theirs = [], _strands(first), _strands(second)
    for name in dict.fromkeys((*ours, *theirs)):
        for index, pair in enumerate(zip_longest(ours[name], theirs[name]), 1):
            if not all(pair) or pair[0][0] != pair[1][0]:
                found.append(Divergence(name, index, *(e and Side(e[2].seq, e[2].t, e[1]) for e in pair)))
                break

    def progress(each: Divergence) -> tuple[int, int]:
        """How many steps had begun: a measure that both runs share."""
        sides = [(side, history) for side, history in ((each.first, first), (each.second, second)) if side]
        return min((sum(step.seq < side.seq for step in history.steps), side.seq) for side, history in sides)

    return sorted(found, key=progress)


def _strands(history: History) -> _Strands:
    strands: _Strands = defaultdict(list)

    def add(strand: str, fact: Fact, told: str, *more: object) -> None:
        for each in history.conversations:
            told = told.replace(each.id, each.name) if each.id and not each.imported else told
        strands[strand].append(((told, *more), one_line(told, 200), fact))

    for each in history.conversations:
        content = [event for event in history.log(each.name) if event.kind in CONTENT_KINDS]
        shapes = outcome(history, each.name)["events"]
        assert isinstance(shapes, list)
        for event, (kind, parent, call, text) in zip(content, shapes, strict=True):
            under = (
                ""
                if parent is None
                else f", under the {content[parent].kind} (entry {parent + 1})"
                if parent >= 0
                else ", under an unknown event"
            )
            add(f"log of {each.name}", event, f"{kind} {text.lstrip(':')[:120]}".rstrip() + under, text, call)
        for request in history.requests_of(each.name, "agent", "subagent", "summary"):
            shape = " ".join(e.role + "+calls" * bool(e.calls) for e in history.prompt_of(request))
            flaws = "".join(f"; it {flaw.sentence}" for flaw in history.prompt_flaws if flaw.seq == request.seq)
            add(f"provider requests of {each.name}", request, f"holds {shape[-120:]}{flaws}", shape)
        last = None
        for status in (status for status in history.statuses_of(each.name) if not status.snapshot):
            if last != (last := status.status):
                add(f"statuses of {each.name}", status, status.status)
    pages = {seq for read in history.reads for seq in read.pages[1:]}
    for call in (call for call in history.calls if call.seq not in pages):
        add(
            f"calls of {call.client}",
            call,
            f"{call.op} {call.text}".rstrip() + f": {call.outcome} ({call.status or call.error})",
        )
    for effect in (effect for effect in history.effects if effect.happened_seq):
        add("effects", effect, f"{effect.name} happens in {effect.conversation}")
    for fault in history.faults:
        add("faults", fault, f"{fault.kind} {fault.subject if fault.kind != 'damage' else fault.detail}")
    return strands
