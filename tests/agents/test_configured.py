import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands import configured
from lab.agents.openhands.adapter import OpenHands
from lab.agents.openhands.settings import merged
from lab.agents.target import Target
from lab.conductor.model.script import Script
from lab.errors import InputError
from lab.translate.actors import Askers
from peers.provider.dialect import says_overflow
from peers.provider.dialects import DIALECTS
from peers.provider.script import Message, Prompt, ToolCall
from tests.support import parse

WORDS = """agent llm tools condenser condensers kind hook_config hooks pre_tool_use matcher confirmation_policy
security_analyzer max_iterations stuck_detection model params name"""
KEYS = st.sampled_from(WORDS.split())
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-9, 9)
    | st.sampled_from(["LLMSummarizingCondenser", "/(/", "*", "a|b", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_any_settings_at_all_can_be_read(settings):
    spec = parse(json.dumps({"conversations": {"main": {"with": settings}}, "steps": ["run"]})).conversations["main"]
    assert configured.configuration(Target(label="", image="any"), configured.effective(spec)).custom == bool(settings)


@given(JSON, JSON)
def test_a_patch_that_is_merged_twice_changes_nothing_more(base, patch):
    assert merged(merged(base, patch), patch) == merged(base, patch)


def test_a_patch_merges_mappings_removes_nulls_and_replaces_the_rest():
    assert merged({"a": {"b": 1, "c": 2}, "d": [1]}, {"a": {"b": None}, "d": [2]}) == {"a": {"c": 2}, "d": [2]}


def prompt(*said, tools=("terminal",)):
    return Prompt(messages=tuple(Message(role="user", texts=(each,)) for each in said), tools=tools)


def test_a_subagent_is_told_from_a_parent_that_passed_on_the_users_own_words():
    actors, parent = Askers(OpenHands()), prompt("Deploy it", tools=("terminal", "task"))
    actors.note(ToolCall("first", "task", '{"prompt": "Deploy it"}'), actors.asker(parent))
    assert (actors.asker(parent).actor, actors.asker(prompt("Deploy it")).delegation) == ("agent", "first")
    actors.note(ToolCall("second", "task", '{"prompt": "Go on", "resume": "1"}'), actors.asker(parent))
    assert actors.asker(prompt("Deploy it", "Go on")).delegation == "second"


@pytest.mark.parametrize(
    ("replies", "has_with", "own"),
    [
        ("[{text: a}]", False, set()),
        ("[{text: a}]", True, {"summary", "judge"}),
        ("[{text: a, for: subagent}]", False, {"subagent", "summary", "judge"}),
    ],
)
def test_which_actors_leave_the_main_agents_replies_alone(replies, has_with, own):
    script = Script(parse(f"{{conversations: {{c: {{replies: {replies}}}}}, steps: [run]}}").conversations["c"].replies)
    assert {script.name_for(each, configured=has_with) for each in ("agent", "subagent", "summary", "judge")} == {
        "",
        *own,
    }


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_each_dialects_overflow_is_known_for_one(dialect):
    assert says_overflow(dialect.error(400, "No.", "overflow"))
    assert not says_overflow(dialect.error(400, "The request is too odd."))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("conversations: {c: {replies: [{text: a, for: sumary}]}}\nsteps: [run]", "did you mean 'summary'"),
        ("conversations: {c: {replies: [calls: [{effect: a, via: file, hold: h}]]}}\nsteps: [run]", "cannot be held"),
        ("conversations: {c: {replies: [calls: [{shell: ls, fails: true}]]}}\nsteps: [run]", "go with 'effect'"),
        ("steps: [mcp: dead]", "needs a call with 'via: mcp'"),
        ("steps: [run]\nwhen: [{at: provider/main/helper/1, hold: h}]", "provider/CONV/ACTOR/N"),
        ("steps: [elapse: 5]", "bad duration"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(InputError, match=said):
        parse(text)
