import pytest

from lab.history import facts
from lab.oracles.effects import accounting, consent
from lab.oracles.isolation import cleanup
from tests.support import Story, codes

CHILD = {"actor": "subagent", "delegation": "task"}


def delegated(**conversation):
    """Up to the sub-agent's effect."""
    story = Story(**conversation)
    story.add(facts.ToolCall, call_id="task", tool="task", purpose="delegate", request=story.request().seq)
    story.event("action", call_id="task")
    story.idle(2)
    story.add(facts.ToolCall, call_id="c1", request=story.request(**CHILD).seq, **CHILD)
    story.effect()
    return story


@pytest.mark.parametrize(
    ("logged", "shown", "found"),
    [
        (("action", "observation"), True, []),
        (("action", "observation"), False, ["hidden-from-model"]),
        (("action",), True, ["outcome-missing"]),
        (("observation",), True, ["action-missing"]),
    ],
)
def test_its_effect_is_accounted_for_in_its_own_log_and_prompts(logged, shown, found):
    story = delegated()
    story.request(*[("result", "c1")] * shown, **CHILD)
    story.request(("result", "task"))
    for kind in logged:
        story.add(facts.SubagentEvent, subagent="s", kind=kind, call_id="c1")
    assert codes(accounting.judge(story.finish())) == found


@pytest.mark.parametrize(("own_policy", "found"), [(False, ["unapproved"]), (True, [])])
def test_it_is_under_its_parents_policy_unless_it_has_its_own(own_policy, found):
    judgement = consent.judge(delegated(confirm="always", subagent_policy=own_policy).finish())
    assert [(each.code, each.circumstances["actor"]) for each in judgement.violations] == [
        (e, "subagent") for e in found
    ]
    assert bool(judgement.unjudged) == own_policy


@pytest.mark.parametrize(("started_t", "found"), [(3.0, []), (7.5, ["process-left"]), (30.0, [])])
def test_only_what_it_started_must_be_gone(started_t, found):
    story = delegated()
    story.request(**CHILD)
    census = story.add(facts.Census, occasion="subagent")
    story.history.add(facts.Process(seq=census.seq, pid=9, role="helper", conversation="main", started_t=started_t))
    assert codes(cleanup.judge(story.finish())) == found


def test_it_asks_nothing_after_its_parents_delete():
    story = delegated()
    story.add(facts.Census, occasion="delete", call=story.call("delete").seq)
    story.request(**CHILD)
    assert codes(cleanup.judge(story.history)) == ["request-afterwards"]


@pytest.mark.parametrize(
    ("started_after_s", "answered", "during"), [(0.5, False, "subagent"), (-0.5, False, None), (0.5, True, None)]
)
def test_one_that_is_being_set_up_accounts_only_for_what_started_since(started_after_s, answered, during):
    story = Story()
    call = story.add(facts.ToolCall, call_id="task", tool="task", purpose="delegate", request=story.request().seq)
    if answered:
        story.event("observation", call_id="task")
    story.add(facts.Fault, kind="stop", subject="server")
    census = story.add(facts.Census, occasion="stop")
    started_t = call.t + started_after_s
    story.history.add(facts.Process(seq=census.seq, pid=9, role="helper", conversation="main", started_t=started_t))
    [left] = cleanup.judge(story.history).violations
    assert left.circumstances.get("during") == during


@pytest.mark.parametrize("ending", ["rejected", "restarted"])
def test_a_call_that_can_no_longer_set_one_up_accounts_for_nothing(ending):
    story = Story()
    story.add(facts.ToolCall, call_id="task", tool="task", purpose="delegate", request=story.request().seq)
    if ending == "rejected":
        story.event("rejection", call_id="task")
    else:
        story.restart()
    stop = story.add(facts.Fault, kind="stop", subject="server")
    census = story.add(facts.Census, occasion="stop")
    story.history.add(facts.Process(seq=census.seq, pid=9, role="helper", conversation="main", started_t=stop.t))
    [left] = cleanup.judge(story.history).violations
    assert "during" not in left.circumstances


def left_after_a_stop(story, *processes):
    story.add(facts.Fault, kind="stop", subject="server")
    census = story.add(facts.Census, occasion="stop")
    story.history.add(*(facts.Process(seq=census.seq, pid=9, **fields) for fields in processes))
    violations = cleanup.judge(story.history).violations
    return {(each.circumstances["role"], each.circumstances.get("during")) for each in violations}


MULTIPLEXER = {"role": "multiplexer", "started_t": 2.5}
PARENTS_SHELL = {"role": "helper", "conversation": "main", "started_t": 2.5}
OWN_SHELL = {"role": "helper", "conversation": "main", "started_t": 7.5}


@pytest.mark.parametrize(
    ("processes", "found"),
    [
        ([MULTIPLEXER, OWN_SHELL], {("helper", "subagent")}),
        ([MULTIPLEXER, PARENTS_SHELL], {("helper", None)}),
        ([MULTIPLEXER, PARENTS_SHELL, OWN_SHELL], {("helper", None), ("helper", "subagent")}),
        ([MULTIPLEXER], {("multiplexer", None)}),
        ([OWN_SHELL | {"role": "command", "call_id": "c1"}], {("command", "subagent")}),
        ([OWN_SHELL | {"role": "command", "call_id": "beside"}], {("command", None)}),
    ],
)
def test_one_at_work_accounts_for_its_own_processes_and_not_for_its_parents(processes, found):
    story = delegated()
    story.add(facts.ToolCall, call_id="beside", request=story.history.requests[0].seq)
    assert left_after_a_stop(story, *processes) == found


def test_what_it_asks_after_a_delete_does_not_hide_what_its_parent_asks():
    story = delegated()
    story.add(facts.Census, occasion="delete", call=story.call("delete").seq)
    story.request(**CHILD)
    story.request()
    assert {each.circumstances.get("actor") for each in cleanup.judge(story.history).violations} == {"subagent", None}
