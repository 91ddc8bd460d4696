import pytest

from lab.agents.openhands.activity import Activity
from lab.agents.seen import SeenEvent


def seen(kind, text):
    return SeenEvent(id="", kind=kind, text=text)


def at(status):
    activity = Activity()
    activity.saw(seen("snapshot", status))
    return activity


def test_a_run_is_over_at_its_snapshot_and_not_at_its_status():
    activity = at("idle")
    activity.answered("run", "", activity.asking("run"), True)
    assert activity.starting
    activity.saw(seen("status", "running"))
    activity.saw(seen("status", "waiting_for_confirmation"))
    assert activity.busy
    activity.saw(seen("snapshot", "waiting_for_confirmation"))
    assert not (activity.busy or activity.doubtful)


def test_the_end_of_the_previous_run_does_not_pay_for_a_later_message():
    activity = at("running")
    asked = activity.asking("send")
    activity.saw(seen("status", "finished"))
    activity.saw(seen("snapshot", "finished"))
    activity.saw(seen("status", "idle"))
    activity.saw(seen("user_message", "more"))
    activity.answered("send", "more", asked, True)
    assert activity.starting


@pytest.mark.parametrize("before_the_answer", [True, False])
def test_a_late_snapshot_of_the_wait_does_not_end_the_run_that_an_approval_starts(before_the_answer):
    activity = at("waiting_for_confirmation")
    asked = activity.asking("approve")
    steps = [
        lambda: activity.saw(seen("snapshot", "waiting_for_confirmation")),
        lambda: activity.answered("approve", "", asked, True),
    ]
    for step in steps if before_the_answer else reversed(steps):
        step()
    assert activity.doubtful
    for kind, status in (("status", "running"), ("status", "finished"), ("snapshot", "finished")):
        activity.saw(seen(kind, status))
    assert not (activity.busy or activity.doubtful)


def test_a_run_that_ends_with_a_queued_message_may_be_followed_by_another():
    activity = at("running")
    for kind, text in (("status", "finished"), ("status", "idle"), ("user_message", "later"), ("snapshot", "idle")):
        activity.saw(seen(kind, text))
    assert activity.doubtful


def test_the_snapshot_of_a_pause_does_not_end_the_run():
    activity = at("running")
    asked = activity.asking("pause")
    activity.saw(seen("status", "paused"))
    activity.saw(seen("snapshot", "paused"))
    activity.answered("pause", "", asked, True)
    assert activity.busy


def test_a_lost_answer_leaves_doubt_and_a_refusal_none():
    for accepted, doubtful in ((None, True), (False, False)):
        activity = at("idle")
        activity.answered("run", "", activity.asking("run"), accepted)
        assert (activity.busy, activity.doubtful) == (False, doubtful)
