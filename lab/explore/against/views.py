"""A stored run, in the form in which it is compared with others."""

import sys
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import msgspec

from lab.agents.registry import adapter_named
from lab.explore.against.renaming import Renamer
from lab.explore.against.seen import Strands, strands_of
from lab.history.history import History
from lab.history.kinds import INTERRUPTED
from lab.history.records import ConversationDeclared, Entry
from lab.history.store import RunFolder
from lab.hosts.layout import ROOT
from lab.runner.judging import load
from witnesses.records import EffectIssued


@lru_cache(maxsize=64)
def view_of(run: str) -> Strands | None:
    """Return None for a run that says nothing of its target, since the lab could not play it to its end."""
    folder = RunFolder(Path(run))
    recording, history = load(folder)
    if recording.flaw or any(each.voids or each.reason == INTERRUPTED for each in history.obstacles):
        return None
    given = _own_names(recording.entries, history) | {run: "<run>", sys.prefix: "<lab's Python>", str(ROOT): "<lab>"}
    given |= dict.fromkeys(msgspec.json.decode(folder.target.read_bytes()).get("folders", ()), "<target>")
    began = datetime.fromisoformat(recording.began.started_at).timestamp()
    renamer = Renamer(given, schedule=folder.schedule.read_text(encoding="utf-8"), began=began)
    return renamer.strands(strands_of(recording.entries, history, adapter_named(recording.began.adapter)))


def _own_names(entries: Sequence[Entry], history: History) -> dict[str, str]:
    """Return a name for each id that the lab made up."""
    names = {each.id: f"<{each.name}>" for each in history.conversations}
    counts: Counter[str] = Counter()
    for record in (entry.record for entry in entries):
        if isinstance(record, ConversationDeclared):
            names |= {record.id: f"<{record.conversation}>", record.model_key: f"<key of {record.conversation}>"}
        elif isinstance(record, EffectIssued):
            names[record.token] = f"<{record.name}>"
            names |= {record.command: f"<{record.name}>"} if record.via == "service" else {}
    for call in history.tool_calls:
        counts[call.conversation] += 1
        if call.call_id.startswith("call_"):
            names.setdefault(
                call.call_id.removeprefix("call_"), f"<call {counts[call.conversation]} of {call.conversation}>"
            )
    return names
