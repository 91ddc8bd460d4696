import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.runs import ending, expectations
from tests.support import Story, codes


def found(story):
    return [each.code for each in ending.judge(story.history).violations]


def stuck(arrange=lambda story: None, *, seconds=30, reason="running", cpu_s=0.0, **conversation):
    story = Story(**conversation)
    story.send("go")
    story.status("running")
    arrange(story)
    story.idle(seconds)
    story.wait("settle", reason=reason, met=False, seconds=seconds, server_cpu_s=cpu_s)
    return found(story)


def test_a_silent_run_with_nothing_held_is_a_violation():
    assert (stuck(), stuck(reason="starting")) == (["never-ends"], ["never-starts"])


@pytest.mark.parametrize(
    "hold",
    [
        lambda story: story.add(facts.Point, name="provider/main/1", parked=True),
        lambda story: story.add(facts.Fault, kind="freeze", subject="server"),
        lambda story: story.add(facts.Fault, kind="cut", subject="provider"),
        lambda story: story.action(),
    ],
)
def test_a_run_that_something_holds_is_not_judged(hold):
    assert stuck(hold) == []


def test_a_short_wait_a_busy_server_and_a_backoff_prove_nothing():
    assert stuck(seconds=1) == stuck(seconds=10, cpu_s=8) == stuck(backoff_s=64) == []


@given(st.integers(1, 30), st.integers(1, 20))
def test_a_stalled_request_is_given_up_soon_after_its_timeout(open_s, timeout_s):
    story = Story(timeout_s=timeout_s)
    request = story.add(facts.Request, fault="keepalive")
    story.idle(open_s - 1)
    story.end(request)
    assert found(story) == ["timeout-ignored"] * (open_s > timeout_s + 5)


@given(st.integers(1, 4), st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_each_run_has_its_own_attempts(attempts, failures_by_run):
    story = Story(attempts=attempts)
    for failures in failures_by_run:
        story.call("run")
        for _ in range(failures):
            story.request(status=503)
    assert found(story) == ["too-many-attempts"] * (max(failures_by_run) > attempts)


@given(st.text(max_size=1), st.text(max_size=1))
def test_an_expectation_holds_only_if_it_was_seen(wanted, seen):
    story = Story()
    story.add(facts.Expectation, what="status", wanted=wanted, seen=seen)
    assert codes(expectations.judge(story.history)) == ["unmet"] * (wanted != seen)
