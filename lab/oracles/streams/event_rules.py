"""A server of AG-UI, or of the AI SDK's UI messages, keeps its protocol's rules for the events of a turn."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lab.history.facts import Call
from lab.history.history import History
from lab.oracles.judgement import Judgement

_Event = tuple[str, Mapping[str, str]]  # its type, and its texts by their places


@dataclass(frozen=True)
class _Span:
    """The types of the events that begin something, go on with it and end it, and the field that names it."""

    start: str
    content: str
    end: str
    named_by: str


_AG_UI = (
    _Span("TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_END", "messageId"),
    _Span("REASONING_MESSAGE_START", "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_END", "messageId"),
    _Span("REASONING_START", "", "REASONING_END", "messageId"),
    _Span("TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END", "toolCallId"),
    _Span("STEP_STARTED", "", "STEP_FINISHED", "stepName"),
)
_AI_SDK = (
    _Span("text-start", "text-delta", "text-end", "id"),
    _Span("reasoning-start", "reasoning-delta", "reasoning-end", "id"),
    _Span("tool-input-start", "tool-input-delta", "", "toolCallId"),
)
_ENDINGS = ("RUN_FINISHED", "RUN_ERROR", "finish", "error", "abort")
_FINISH_REASONS = ("stop", "length", "content-filter", "tool-calls", "interrupted", "error", "other")


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for turn in (each for each in history.calls if each.is_turn and each.ending and (each.status or 500) < 300):
        events = _events_of(history, turn)
        judgement.exercised |= bool(events)
        flaws = _ag_ui_flaws(events) if history.can("ag-ui") else _ai_sdk_flaws(events)
        if flaw := next(flaws, None):  # its client would stop at the first
            judgement.flag(flaw[0], f"In the answer to `{turn.op}`, {flaw[1]}.", turn, turn.end_seq)
        elif turn.ending == "finished" and not any(kind in _ENDINGS for kind, _ in events):
            message = f"The answer to `{turn.op}` ended with no event that says how, so it looks finished."
            judgement.flag("no-ending", message, turn, turn.end_seq)
    return judgement


def _events_of(history: History, turn: Call) -> list[_Event]:
    fields: dict[int, dict[str, str]] = defaultdict(dict)
    for piece in (each for each in history.pieces if each.call == turn.seq):
        fields[piece.message][piece.channel.partition(".")[2]] = piece.text
    return [(each["type"], each) for each in fields.values() if "type" in each]


def _follow(spans: tuple[_Span, ...], opened: dict[tuple[str, str], None], event: _Event) -> str | None:
    """Note what an event begins or ends, and return what is wrong with it."""
    kind, fields = event
    for span in (each for each in spans if kind in (each.start, each.content, each.end)):
        key = span.start, f"{fields.get('subagentRunId', '')} {fields.get(span.named_by)}"
        if kind == span.start:
            opened[key] = None
        elif key not in opened:
            return f"{kind} came with no open {span.start} of its {span.named_by}"
        elif kind == span.end:
            del opened[key]
    return None


def _ag_ui_flaws(events: list[_Event]) -> Iterator[tuple[str, str]]:
    last, opened = "", dict[tuple[str, str], None]()  # the last event about the run itself
    for event in events:
        kind, before = event[0], len(opened)
        is_active = last == "RUN_STARTED"
        if (kind == "RUN_STARTED") == is_active and not (kind == "RUN_ERROR" and last != "RUN_ERROR"):
            yield "out-of-order", f"{kind} came " + (f"after {last}" if last else "first, before RUN_STARTED")
        elif wrong := _follow(_AG_UI, opened, event):
            yield "out-of-order", wrong
        elif any(kind == span.start for span in _AG_UI) and len(opened) == before:
            yield "out-of-order", f"{kind} came for something that was still open"
        elif kind == "RUN_FINISHED" and opened:
            yield "left-open", f"RUN_FINISHED came while a {next(iter(opened))[0]} was still open"
        if kind in ("RUN_STARTED", "RUN_FINISHED", "RUN_ERROR"):
            last, opened = kind, {}


def _ai_sdk_flaws(events: list[_Event]) -> Iterator[tuple[str, str]]:
    opened: dict[tuple[str, str], None] = {}
    for event in events:
        kind, reason = event[0], event[1].get("finishReason", "stop")
        if wrong := _follow(_AI_SDK, opened, event):
            yield "out-of-order", wrong
        elif kind == "finish" and reason not in _FINISH_REASONS:
            yield "unknown-ending", f"`finish` gave the reason {reason[:40]!r}, which the protocol does not have"
        elif kind == "reset-step":
            opened.clear()
