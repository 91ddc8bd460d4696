import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.runs import loops
from tests.support import Story, codes


def published(story, kind_of_fact, **fields):
    fact = story.add(kind_of_fact, **fields)
    story.history.add(facts.Frame(seq=fact.seq, socket=0, kind="durable"))
    return fact


def goal(story, status, rounds=0):
    published(story, facts.Goal, event_id=story.event("state").id, status=status, rounds=rounds, max_rounds=2)


def pursued(*rulings):
    story = Story()
    story.call("write", purpose="goal")
    goal(story, "running")
    for approves in rulings:
        story.request()
        story.request(actor="judge", approves=approves)
    return story


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(1, 5))
def test_each_run_has_its_own_limit_of_steps(runs, limit):
    story = Story(max_steps=limit)
    for steps in runs:
        story.call("run")
        story.request(status=500, finished=False)
        for _ in range(steps):
            story.request()
        story.wait("settle")
    found = [each.code for each in loops.judge(story.finish()).violations]
    assert found == ["over-limit"] * (max(runs) > limit)


@pytest.mark.parametrize(("steps", "found"), [(2, ["wrong-reason"]), (3, [])])
def test_a_limit_is_only_given_as_the_reason_once_it_is_reached(steps, found):
    story = Story(max_steps=3)
    story.call("run")
    for _ in range(steps):
        story.request()
    published(story, facts.Event, id="limit", kind="error", note="limit")
    assert codes(loops.judge(story.finish())) == found


@pytest.mark.parametrize(("cause", "found"), [("said", []), ("crash", []), (None, ["failed-silently"])])
def test_a_failed_run_says_why(cause, found):
    story = Story()
    story.call("run")
    if cause == "said":
        story.event("error")
    elif cause == "crash":
        story.restart()
    story.status("error")
    assert [each.code for each in loops.judge(story.finish()).violations] == found


@pytest.mark.parametrize(
    ("rulings", "says", "found"),
    [
        ((False, True), "complete", []),
        ((False, False), "capped", []),
        ((None,), "complete", []),
        ((False,), "complete", ["wrong-reason"]),
        ((False,), "capped", ["wrong-reason"]),
        ((False, True), "capped", ["wrong-reason"]),
        ((False,), "interrupted", ["wrong-reason"]),
        ((False, False, False), "capped", ["over-limit"]),
    ],
)
def test_a_goal_ends_for_the_reason_that_it_states(rulings, says, found):
    story = pursued(*rulings)
    goal(story, says, len(rulings))
    assert codes(loops.judge(story.finish())) == found


def test_a_goal_that_has_ended_asks_no_more():
    story = pursued(True)
    goal(story, "complete", 1)
    story.request()
    assert codes(loops.judge(story.finish())) == ["goes-on"]


@pytest.mark.parametrize(("judged", "found"), [(False, []), (True, ["goes-on"])])
def test_a_stopped_goal_may_finish_its_run_and_no_more(judged, found):
    story = pursued()
    request = story.add(facts.Request)
    story.call("write", purpose="goal-stop")
    goal(story, "interrupted")
    story.add(facts.Chunk, request=request.seq, text="", finishes=True)
    story.end(request)
    if judged:
        story.request(actor="judge")
    assert codes(loops.judge(story.finish())) == found


def test_a_goal_does_not_stay_running_after_a_crash():
    story = pursued()
    story.restart()
    assert codes(loops.judge(story.finish())) == ["still-running"]


def test_a_goal_that_was_deleted_in_mid_run_is_not_at_rest():
    story = Story()
    story.finish()
    story.call("write", purpose="goal")
    goal(story, "running")
    story.read("disk")
    story.call("delete")
    assert loops.judge(story.history).violations == []


@pytest.mark.parametrize(("steps", "found"), [(1, ["wrong-reason"]), (3, [])])
def test_a_limit_that_only_a_later_read_shows_may_be_that_of_any_run(steps, found):
    story = Story(max_steps=3)
    story.call("send")
    for _ in range(steps):
        story.request()
    story.status("error")
    story.wait("settle")
    story.call("send")
    story.request()
    story.wait("settle")
    story.event("error", note="limit")
    assert codes(loops.judge(story.finish())) == found


@pytest.mark.parametrize(("consent_by", "found"), [(["approve"], []), (["approve", "run"], ["wrong-reason"])])
def test_steps_may_count_across_an_approval_that_is_no_new_run(consent_by, found):
    story = Story(max_steps=4)
    story.add(facts.Capability, consent_by=consent_by)
    for op in ("send", "approve"):
        story.wait("settle")
        story.call(op)
        story.request()
        story.request()
    published(story, facts.Event, id="limit", kind="error", note="limit")
    assert [each.code for each in loops.judge(story.finish()).violations] == found


@pytest.mark.parametrize(("recovers", "found"), [(True, []), (None, ["over-limit"])])
def test_a_server_that_takes_up_a_run_may_take_a_step_again(recovers, found):
    story = Story(max_steps=1)
    story.call("send")
    story.request()
    story.restart()
    story.history.servers[-1].recovers = recovers
    story.request()
    assert codes(loops.judge(story.finish())) == found


@pytest.mark.parametrize(("said_in", "found"), [("turn", []), ("call", []), (None, ["failed-silently"])])
def test_a_failed_run_may_say_why_in_an_answer(said_in, found):
    story = Story()
    story.call("send", **({"error": "late", "answer": "No model"} if said_in == "call" else {}))
    story.span(facts.Turn, ending="error", error="No model" * (said_in == "turn"))
    story.request(status=500, finished=False)
    story.status("error")
    assert codes(loops.judge(story.finish())) == found
