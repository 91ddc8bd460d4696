"""What an import keeps in the place of free text, in which no list of patterns would find every secret."""

import re
from collections import defaultdict
from itertools import count, product
from string import ascii_uppercase

from lab.agents.optional.details import RawTraffic, details
from lab.agents.optional.incidents import Found
from lab.agents.registry import adapter
from lab.history.facts import TEXT_CHARS, Event
from lab.history.tracebacks import last_traceback
from lab.oracles.runs.progress import novelty_of

_FRAME = re.compile(r'(?:File "\S*?|/\S*?)([\w-]+\.py)(?:", line |:)(\d+),? in ([\w.<>]+)')
_RAISED = re.compile(r"[A-Za-z_.]+(?:Error|Exception|Exceeded|Timeout)(?=:|$)")


class Labels:
    """Names for texts: A, B, ... AA, AB as they come, so a label shows only which texts are the same."""

    def __init__(self) -> None:
        names = ("".join(letters) for size in count(1) for letters in product(ascii_uppercase, repeat=size))
        self._labels: dict[str, str] = defaultdict(lambda: f"<text {next(names)}>")

    def __call__(self, text: str) -> str:
        return self._labels[text] if text else ""


def novelty_by_position(found: Found) -> dict[int, list[float]]:
    """Score the turns' novelty while their words are at hand: only those show that a run went round in circles."""
    read, log = details(adapter(), RawTraffic).event_in, dict[str, Event]()
    for position, raw in found.events:
        if (seen := read(raw)) and seen.storable and seen.id not in log:
            cut = f"... {hash(seen.text)}" if len(seen.text) > TEXT_CHARS else ""
            text = seen.text[:TEXT_CHARS] + cut
            log[seen.id] = Event(seq=position, conversation="", id=seen.id, kind=seen.kind, text=text, note=seen.note)  # type: ignore[arg-type]
    return novelty_of(list(log.values()))


def frames_of(log: str) -> str:
    """Return only the frames and the error's class from the last traceback in a server's log."""
    first, *lines = (last_traceback(log) or "").split("\n")
    frames = [f"  {found[1]}:{found[2]} in {found[3]}" for line in lines if (found := _FRAME.fullmatch(line))]
    raised = [found[0] for line in lines[-1:] if (found := _RAISED.match(line))]
    return "\n".join(["Traceback (most recent call last):", *frames, *raised, ""]) if first else ""
