import pytest

from lab.history import facts
from lab.oracles.isolation import cleanup
from tests.support import Story


def still_there(story, after_s=30, fault="stop", **wait):
    story.add(facts.Fault, kind=fault, subject="server", conversation=None)
    story.idle(after_s)
    story.wait("exit", "server", met=False, conversation=None, **wait)
    return cleanup.judge(story.history)


def found(judgement):
    return [(each.code, dict(each.circumstances)) for each in judgement.violations]


def test_a_server_that_never_exits_hangs():
    assert found(still_there(Story())) == [("shutdown-hangs", {"waits_for": "nothing"})]


@pytest.mark.parametrize(("actor", "more"), [("agent", {}), ("subagent", {"actor": "subagent"})])
def test_it_may_not_wait_for_a_model(actor, more):
    story = Story()
    story.add(facts.Request, actor=actor)
    assert found(still_there(story)) == [("shutdown-hangs", {"waits_for": "model", **more})]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (facts.Effect, {"name": "deploy", "token": "t"}),
        (facts.Point, {"name": "code/close/enter", "parked": True}),
        (facts.Fault, {"kind": "freeze", "subject": "server"}),
    ],
)
def test_a_command_or_a_hold_excuses_it_only_while_that_lasts(kind, fields):
    story = Story()
    hold = story.add(kind, **fields)
    excused = still_there(story)
    assert (found(excused), len(excused.unjudged)) == ([], 1)
    story.end(hold)
    story.idle(30)
    story.wait("exit", "server", met=False, conversation=None)
    assert found(cleanup.judge(story.history)) == [("shutdown-hangs", {"waits_for": "nothing"})]


@pytest.mark.parametrize("how", [{"after_s": 5}, {"lag_s": 20.0}])
def test_a_wait_that_is_too_short_to_tell_is_said(how):
    judgement = still_there(Story(), **how)
    assert (found(judgement), ["to tell" in each for each in judgement.unjudged]) == ([], [True])


def test_a_kill_is_no_shutdown():
    assert found(still_there(Story(), fault="kill")) == []
