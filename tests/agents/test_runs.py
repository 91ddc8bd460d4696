"""Whether a run is over, for an adapter that gives only statuses."""

from hypothesis import given
from hypothesis import strategies as st

from lab.agents.kits.status_stream import StatusTracker
from lab.agents.seen import SeenEvent


def status(name, kind="status"):
    return SeenEvent(id="", kind=kind, text=name)


def tracker_at(name, manner="join"):
    tracker = StatusTracker(manner)
    tracker.saw(status(name, "snapshot"))
    return tracker


@given(st.sampled_from(["join", "enqueue", "reject", "unknown"]), st.lists(st.integers(0, 3), min_size=1, max_size=4))
def test_a_run_is_over_at_its_last_status_wherever_the_answer_falls(manner, answers):
    tracker = tracker_at("idle", manner)
    for number, answered_after in enumerate(answers):
        events = [SeenEvent(id="", kind="user_message", text=str(number)), status("running"), status("finished")]
        asked = tracker.asking("send")
        for event in events[:answered_after]:
            tracker.saw(event)
        tracker.answered("send", str(number), asked, True)
        for event in events[answered_after:]:
            assert tracker.busy
            tracker.saw(event)
        assert not (tracker.busy or tracker.doubtful)


def test_a_queued_message_is_owed_a_run_of_its_own():
    tracker = tracker_at("running", "enqueue")
    tracker.answered("send", "next", tracker.asking("send"), True)
    tracker.saw(status("finished"))
    assert tracker.busy


def test_a_message_that_misses_its_run_starts_another():
    tracker = tracker_at("running")
    tracker.answered("send", "late", tracker.asking("send"), True)
    tracker.saw(status("finished"))
    assert tracker.doubtful
    tracker.saw(SeenEvent(id="", kind="user_message", text="late"))
    assert tracker.busy


def test_after_a_rejection_only_the_next_status_tells_whether_it_goes_on():
    tracker = tracker_at("waiting_for_confirmation")
    tracker.answered("reject", "", tracker.asking("reject"), True)
    assert tracker.doubtful
    tracker.saw(status("idle"))
    assert not (tracker.busy or tracker.doubtful)
