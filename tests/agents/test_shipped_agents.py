"""What can be checked of the shipped adapters with no agent installed."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import plugins
from lab.agents import features
from lab.agents.acp import reading
from lab.agents.conformance import reader_flaws
from lab.agents.registry import LIBRARIES, SHIPPED_ADAPTERS, adapter
from lab.explore import walk
from lab.explore.scenarios import scenario_of
from lab.schedule.catalog import select, shipped
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import known_defects
from lab.verdicts.promises import Promise, Promises, promises_in
from lab.verdicts.proofs import past_bugs
from tests.support import ROOT, faultlab

KEYS = (
    "jsonrpc method params result error update updates sessionUpdate content text toolCall toolCallId status rawInput "
    "values messages type tool_calls args id events parts functionCall functionResponse response name actions"
)
WORDS = st.sampled_from(["2.0", "ai", "tool", "human", "tool_call", "agent_message_chunk", "completed", "x", None, 1])
JSON = st.recursive(WORDS, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner))


@pytest.fixture(params=SHIPPED_ADAPTERS[1:], scope="module")
def name(request):
    return request.param


def in_force(name):
    return plugins.using(plugins.Plugins(name))


@given(JSON)
def test_a_reader_returns_for_any_json(name, value):
    bodies = [{"values": {"messages": [value]}}, {"events": [value]}, {"updates": [value]}]
    with in_force(name):
        assert reader_flaws(adapter(), map(json.dumps, bodies), []) == []


@given(JSON, st.sampled_from(["session/update", "session/prompt", "session/request_permission", None]), st.booleans())
def test_any_message_is_read_and_is_no_noise(params, method, sent):
    text = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, "result": params})
    assert reading.read_line(text, sent=sent).kind != "noise"
    assert reading.read_line(text[:-1], sent=sent).kind == "noise"


@given(st.lists(st.text("ab ", min_size=1), min_size=1), st.sampled_from([None, "m"]))
def test_the_chunks_of_a_replayed_answer_are_one_event(chunks, item):
    updates = [
        {"sessionUpdate": "agent_message_chunk", "content": {"text": each}, "messageId": item} for each in chunks
    ]
    [event] = reading.read_answer("history", json.dumps({"sessionId": "s", "updates": updates})).events
    assert (event.kind, event.text) == ("agent_message", "".join(chunks))


@pytest.mark.parametrize("name", SHIPPED_ADAPTERS)
def test_an_adapter_skips_only_the_portable_schedules_that_need_what_few_agents_have(name):
    with in_force(name):
        playable, skipped = features.playable(select(["portable"], contracts()), adapter())
    rare = (
        r"run|answers|a `tool` that calls the lab's service|a storage whose writes can be held"
        r"|turns that can be hung up on|approvals that name their call"
    )
    excused = rf"it needs (({rare}), )+which the adapter .* lacks|the quirk 'reused-call-id' does not fit gemini, .*"
    assert playable and [each for each in skipped if not re.fullmatch(excused, each.reason)] == []


def test_its_own_schedules_defects_and_past_bugs_fit_it_and_the_docs(name):
    page = (ROOT / ("docs/libraries.md" if name in LIBRARIES else "docs/agents.md")).read_text()
    with in_force(name):
        data = adapter().data
        skipped = features.playable(select(adapter().suite, contracts()), adapter())[1]
        assert [each for each in skipped if each.scenario.startswith(name)] == []
        for defect in known_defects(data):
            assert defect.scenario in shipped() and f"| {defect.id} |" in page
            covered = (promises_in(data).covers(contracts()[each.split("/")[0]], each) for each in defect.signatures)
            assert not (defect.promised and defect.signatures) or any(covered), defect.id
        for bug in past_bugs(data).values():
            assert bug.scenario in shipped() and bug.code in contracts()[bug.contract].codes
            assert f"| {bug.id} |" in page


def test_a_promise_may_cover_only_some_circumstances():
    promises = Promises({"LOG-DURABLE-001": Promise("docs", only=("lost/after=nothing",))})
    signatures = ["lost/after=nothing,via=rest", "lost/after=kill", "moved/after=nothing"]
    found = [promises.covers(contracts()["LOG-DURABLE-001"], f"LOG-DURABLE-001/{each}") for each in signatures]
    assert found == [True, False, False]


def test_explore_walks_just_the_operations_that_it_declares(name):
    with in_force(name):
        declared, verbs = features.declared(adapter()), set()
        for _, draft in zip(range(150), walk.schedules(1, declared.features), strict=False):
            scenario = scenario_of("generated", draft)
            assert features.lacking(scenario, adapter()) is None
            verbs |= {step.verb for step in scenario.schedule.all_steps()}
    assert verbs >= {*declared.capabilities.ops, "kill", "stop"} - {"create", "hangup"}


@pytest.mark.parametrize("folder", ["acp", "aegra", "adk"])
def test_an_adapter_is_under_500_lines_without_its_controls(folder):
    files = [each for each in (ROOT / "lab/agents" / folder).glob("*.py") if each.name != "tampering.py"]
    assert sum(len(each.read_text().splitlines()) for each in files) < 500


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["run", "--adapter", "acp"], "needs --target COMMAND"),
        (["run", "--adapter", "acp", "--target", "no-such-agent --acp"], "no program 'no-such-agent'"),
        (["run", "--adapter", "codex", "--target", "latest"], "a release of @agentclientprotocol/codex-acp"),
        (["run", "--adapter", "langgraph", "--target", "+snyc"], "did you mean 'sync'"),
        (["compare", "--adapters", "codex,gemeni"], "did you mean 'gemini'"),
    ],
)
def test_a_bad_agent_is_refused(words, said, tmp_path):
    done = faultlab(*words, "--store", tmp_path)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
