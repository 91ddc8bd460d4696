"""Two runs at once explain what went wrong in those runs, and nothing in a run that had the conversation to itself."""

import pytest

from lab.history import facts
from lab.oracles import ORACLES
from tests.support import Story


def fails(story):
    story.status("error")


def fails_and_says_so_in_its_log(story):
    story.status("error")
    story.wait("settle")
    story.event("error", "Stale session")


def hangs(story):
    story.idle(30)
    story.wait("settle", met=False, reason="running", seconds=30)


def repeats_an_effect(story):
    story.action()
    story.effect()
    story.effect()


def loses_a_result(story):
    story.action()
    story.effect()
    story.request()


def loses_its_message(story):
    story.logs["main"].pop()
    story.wait("settle")
    story.request("One", "Two")


def runs(*stretches):
    """Each stretch is the messages that are sent with no rest between them."""
    story = Story()
    story.add(facts.Capability, send_while_running="unknown")
    for texts in stretches:
        story.wait("settle")
        for text in texts:
            story.send(text)
    return story


def overlaps(oracle, code, story):
    violations = ORACLES[oracle](story.finish()).violations
    return [each.circumstances.get("overlap") for each in violations if each.code == code]


@pytest.mark.parametrize(
    ("oracle", "code", "goes_wrong"),
    [
        ("run-succeeds", "run-failed", fails),
        ("run-succeeds", "run-failed", fails_and_says_so_in_its_log),
        ("run-ends", "never-ends", hangs),
        ("effect-once", "duplicated", repeats_an_effect),
        ("effect-accounted", "hidden-from-model", loses_a_result),
        ("action-result", "result-missing", loses_a_result),
        ("durability", "acknowledged-lost", loses_its_message),
        ("delivery", "skipped", loses_its_message),
    ],
)
def test_an_overlap_does_not_excuse_a_later_run(oracle, code, goes_wrong):
    own, near = runs(["One", "Two", "Three"]), runs(["One", "Two"], ["Three"])
    goes_wrong(own)
    goes_wrong(near)
    assert (overlaps(oracle, code, own), overlaps(oracle, code, near)) == (["yes"], [None])


def test_an_overlap_does_not_excuse_an_earlier_run():
    story = runs(["One"])
    repeats_an_effect(story)
    story.wait("settle")
    story.send("Two")
    story.send("Three")
    assert overlaps("effect-once", "duplicated", story) == [None]


def test_a_message_that_an_overlap_lost_does_not_hide_a_later_one():
    story = runs(["One", "Two"], ["Three"])
    del story.logs["main"][1:]
    assert overlaps("durability", "acknowledged-lost", story) == ["yes", None]


def test_two_approvals_at_once_explain_the_action_that_they_approve():
    story = runs(["One"])
    story.action()
    story.status("waiting_for_confirmation")
    story.wait("settle")
    for _ in range(2):
        story.call("approve")
    story.effect()
    story.effect()
    assert overlaps("effect-once", "duplicated", story) == ["yes"]


@pytest.mark.parametrize(("recovers", "wanted"), [(True, "yes"), (False, None)])
def test_an_overlap_outlasts_its_server_only_if_the_next_takes_up_its_runs(recovers, wanted):
    story = runs(["One", "Two"])
    story.restart()
    story.history.servers[-1].recovers = recovers
    repeats_an_effect(story)
    assert overlaps("effect-once", "duplicated", story) == [wanted]
