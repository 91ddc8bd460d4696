"""The checks of `conform`: a short schedule for each thing that an adapter declares, and odd texts for its readers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lab.agents.decoder import Raw, Seen
from lab.agents.features import declared
from lab.agents.frames import read_frame
from lab.agents.kits.status_stream import Adapter
from lab.agents.protocol import Agent
from lab.agents.seen import SeenAnswer, SeenFrame
from lab.plugins import blame, describe
from lab.schedule.catalog import SHIPPED, Scenario
from lab.schedule.drafts import StepDraft, as_text, from_text
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from peers.sse import fields_of

_ODD_TEXTS = ("", "null", "0", '""', "[]", "[null]", "{}", '{"": {}}', "<html>Bad Gateway</html>", "\0\ufffd")
ADVICE = {
    "approve": "Give the status waiting_for_confirmation while a call waits, and pass `Handle.confirm` to the agent.",
    "cursor": "Give each durable frame its `position`, from 0, and open the stream after `Subscription.after`.",
    "delete": "Look at the request for `delete`, or take that out of `ops`.",
    "effect": "Name a tool that the agent offers, with its arguments, and give actions and results their `call_id`.",
    "fork": "Return the new conversation's id from `read_answer`, or take `fork` out of `ops`.",
    "history": "Fetch later pages with `next_page=True`, set `more` while some are left, and keep each event's id.",
    "interrupt": "Give the status paused after an interrupt, or take `interrupt` out of `ops`.",
    "queue-and-run": "Let `queue` only store the message, or take `queue` out of `ops`.",
    "reject": "Read the result of a rejected call as a rejection or a tool_error, with its `call_id`.",
    "restart": "Keep the agent's data in `Site.storage`, or set `survives_restart` to False.",
    "turn": "Point the agent at `Site.provider_url`, and give the status running during a run, and another after it.",
    "two-conversations": "Use `Handle.id` in each request, and return the server's own id from `read_answer`.",
    "reader": "Return an empty result for a text that is not understood, and depend on nothing but what is passed in.",
}

FILE_ADVICE = {
    "approve": "`waiting` must match the answer that asks for approval, and `approve` must let the tool run.",
    "first-turn": "Mend that, in the agent file or around the agent, and run `faultlab conform` again.",
    "history": "`history` must answer with the texts of the conversation, or be left out.",
    "interrupt": "`interrupt` must succeed while the model is thinking, or be left out.",
    "reject": "`reject` must succeed while a call waits, and the tool must not run.",
    "restart": "The agent must start again, and take a message, with what it left in ${storage}.",
    "two-conversations": "Use ${conversation}, or a value from `keep`, in each operation.",
}
"""For an agent file, in the place of that."""
_HAS_THE_ANSWERS = (
    "SELECT 1 FROM pieces JOIN calls ON pieces.call = calls.seq AND op = 'history' WHERE contains(pieces.text, 'Two.') "
    "LIMIT 1"
)


def conformance_scenarios(adapter: Agent) -> list[Scenario]:
    scenarios = []
    for file in sorted((SHIPPED / "conformance").glob("*.yaml")):
        draft = from_text(file.read_text())
        reads_its_log = any("history" in step for step in draft["steps"]) and "history" in declared(adapter).features
        if not (isinstance(adapter, Adapter) or reads_its_log):
            draft["steps"] = [each for step in draft["steps"] for each in _without_a_stream(step, adapter)]
        name, text = f"conformance/{file.stem}", as_text(draft)
        schedule = parse_schedule(text, origin=name, contracts=contracts())
        scenarios.append(Scenario(name, text, schedule, named=False))
    return scenarios


def _without_a_stream(step: StepDraft, adapter: Agent) -> list[StepDraft]:
    """Put a read of the history before a check of events, or drop the check if the agent has no log."""
    has_a_log = "history" in declared(adapter).features
    if "history" in step and not has_a_log:
        return [step, {"expect": {"sql": _HAS_THE_ANSWERS, "rows": 1}}]
    if " events" not in str(step.get("expect")):
        return [step]
    if not has_a_log:
        return []
    return [{"history": None, **({"conversation": step["conversation"]} if "conversation" in step else {})}, step]


def decoder_flaws(adapter: Agent, runs: Iterable[Sequence[Raw]]) -> list[str]:
    """Try the decoder on all that passed in some runs: as it was, cut short, and with odd texts in its place."""

    def decode(raws: Sequence[Raw]) -> list[Seen]:
        decoder = adapter.decoder()
        return [seen for raw in raws for seen in decoder.read(raw)]

    for raws in runs:
        trials = {"a real run": raws, "texts cut short": [replace(raw, text=_half(raw.text)) for raw in raws]}
        trials |= {repr(text): [replace(raw, text=text) for raw in raws] for text in _ODD_TEXTS}
        for given, trial in trials.items():
            if flaw := _flaw(partial(decode, trial), list):
                return [f"given {given}, the decoder {flaw}"]
    return []


def reader_flaws(adapter: Agent, answers: Iterable[str], frames: Iterable[tuple[str, str]]) -> list[str]:
    """Try the readers on odd texts, and on real answers and frames (a transport and a text), whole and cut short."""
    reads: list[tuple[str, str, type, Callable[[], object]]] = []
    for text in dict.fromkeys([*_ODD_TEXTS, *(each for answer in answers for each in (answer, _half(answer)))]):
        reads += [
            ("read_answer", text, SeenAnswer, partial(adapter.read_answer, op, text)) for op in adapter.capabilities.ops
        ]
    for transport, text in dict.fromkeys(each for frame in frames for each in _damaged(*frame)):
        reads.append(("read_frame", text, SeenFrame, partial(read_frame, adapter, text, transport)))
    flaws: dict[str, str] = {}  # the first of each method
    for method, text, shape, read in reads:
        if method not in flaws and (flaw := _flaw(read, shape)):
            flaws[method] = f"given {text[:80]!r}, {method} {flaw}"
    return list(flaws.values())


def _half(text: str) -> str:
    return text[: len(text) // 2]


def _damaged(transport: str, text: str) -> Iterator[tuple[str, str]]:
    data = fields_of(text).get("data", "") if transport == "sse" else text
    for other in (data, _half(data), *_ODD_TEXTS):
        yield transport, text.replace(data, other) if data else text


def _flaw(read: Callable[[], object], shape: type) -> str | None:
    try:
        first, second = read(), read()
    except Exception as error:
        return f"must still return, and {blame(error) or describe(error)}"
    if not isinstance(first, shape):
        return f"must return a {shape.__name__}, and returned {first!r:.60}"
    return None if first == second else "gave two results; it must be pure, since a stored run is read again"
