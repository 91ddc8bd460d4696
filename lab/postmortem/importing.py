"""Stores a found conversation as a run, judges it, and writes its postmortem and its schedule beside it."""

import contextlib
import json
from datetime import UTC, datetime
from pathlib import Path

from lab.agents.optional.incidents import Found, Incidents
from lab.agents.registry import adapter, require
from lab.history.journal import Journal
from lab.history.records import ConversationImported, EventImported, Obstructed, RunBegan, RunEnded
from lab.history.store import RunFolder, Store
from lab.history.text import clean, write_json
from lab.history.tracebacks import last_traceback
from lab.postmortem.draft import postmortem
from lab.postmortem.redact import Redactor
from lab.postmortem.replay import Replay, window
from lab.postmortem.withholding import Labels, frames_of, novelty_by_position
from lab.runner.judging import judge, load
from lab.schedule.drafts import as_text
from lab.verdicts.exceptions import KnownList
from lab.verdicts.results import IMPORTED, RunResult

_CONVERSATION = "main"
_MOST_DAMAGE_NAMED = 200


def import_conversation(
    found: Found,
    store: Store,
    *,
    baseline: str,
    log: str | None,
    known: KnownList | None = None,
    keep_text: bool = False,
) -> RunResult:
    redactor, folder = Redactor([*found.settings, *(raw for _, raw in found.events)]), store.new_run()
    novelty = {} if keep_text else novelty_by_position(found)
    if not keep_text:
        skeleton, labels = require(Incidents, "import").skeleton, Labels()
        found.events = [(position, skeleton(raw, labels)) for position, raw in found.events]
        log = log and frames_of(log)
    elif found.error:
        found.damage[-1] += f": {found.error}"
    _write_journal(found, novelty, folder, redactor, baseline, known)
    found.events.clear()
    if log is not None:
        log = clean(redactor.text(log))
        folder.server_log("server").write_text(log, encoding="utf-8")
    recording, history = load(folder)
    result = judge(folder, recording, history)
    write_json(folder.result, result)
    events = history.log(_CONVERSATION)
    failed = [each for each in result.contracts if each.verdict == "fail"]
    focus = min((max(each.evidence) for contract in failed for each in contract.violations), default=None)
    part, final_tool = window(events, focus), require(Incidents, "import").final_tool
    cut = f" Only positions {part[0].position} to {part[-1].position}." if len(part) < len(events) else ""
    head = {"about": f"What happened in {result.scenario}.{cut}", "exercises": [each.id for each in failed]}
    folder.schedule.write_text(as_text(head | Replay(part, final_tool).draft()), encoding="utf-8")
    folder.postmortem.write_text(
        postmortem(result, history, Replay(events, final_tool).inferred, last_traceback(log or ""), has_text=keep_text),
        encoding="utf-8",
    )
    return result


def _write_journal(
    found: Found,
    novelty: dict[int, list[float]],
    folder: RunFolder,
    redactor: Redactor,
    baseline: str,
    known: KnownList | None,
) -> None:
    name, now = clean(redactor.text(found.name)), datetime.now(UTC).isoformat(timespec="milliseconds")
    with contextlib.closing(Journal(folder.journal)) as journal:
        began = RunBegan(
            scenario=f"import/{name}",
            target=IMPORTED,
            baseline=baseline,
            started_at=now,
            adapter=adapter().name,
            known_file=known.file if known else None,
            known=known.text if known else None,
        )
        journal.append(began, 0)
        source = redactor.text(Path(found.source).name)
        imported = ConversationImported(
            conversation=_CONVERSATION,
            id=name,
            source=source,
            whole=found.whole,
            saved_status=found.saved_status,
        )
        journal.append(imported, 0)
        for trouble in found.damage[:_MOST_DAMAGE_NAMED]:
            journal.append(Obstructed(redactor.text(trouble)), 0)
        if len(found.damage) > _MOST_DAMAGE_NAMED:
            journal.append(Obstructed(f"{len(found.damage) - _MOST_DAMAGE_NAMED} more files are damaged"), 0)
        first, t = None, 0.0
        for position, raw in found.events:
            with contextlib.suppress(ValueError, TypeError):  # one with no time of its own gets that of the one before
                moment = datetime.fromisoformat(raw.get("timestamp", "")).replace(tzinfo=None)
                first = first or moment
                t = max(t, (moment - first).total_seconds())
            text = json.dumps(redactor.json(raw))
            journal.append(EventImported(_CONVERSATION, position, text, tuple(novelty.get(position, ()))), t)
        journal.append(RunEnded(), t)
