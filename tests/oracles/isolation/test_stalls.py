"""Silences: whose contract each one falls under, and which count against nobody."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.isolation import interference
from lab.oracles.runs import answers, ending
from tests.support import Story, codes


def found(story):
    return [each.code for oracle in (interference, answers, ending) for each in oracle.judge(story.history).violations]


def deaf(story):
    story.socket(observer="asleep", transport="legacy")
    return story.add(facts.Fault, kind="deafen", subject="asleep")


def unanswered(arrange, **how):
    return found(given_up(arrange, **how))


def given_up(arrange, *, op="pause", seconds=30.0, cpu_s=0.0, lag_s=0.0):
    story = Story()
    story.send("go")
    arrange(story)
    call = story.add(facts.Call, op=op)
    story.end(call, error="timeout")
    story.wait("answer", op, False, began_seq=call.seq, ref=call.seq, seconds=seconds, server_cpu_s=cpu_s, lag_s=lag_s)
    return story


@pytest.mark.parametrize(
    ("arrange", "expected"),
    [
        (lambda story: None, ["unanswered"]),
        (lambda story: story.add(facts.Request), ["waits-for-model"]),
        (deaf, ["call-stalled"]),
        (lambda story: story.add(facts.Effect, conversation="other", name="x", token="t"), ["call-stalled"]),
        (lambda story: story.action(), []),
        (lambda story: story.add(facts.Fault, kind="freeze", subject="server"), []),
        (lambda story: story.add(facts.Fault, kind="degrade", subject="api"), []),
        (lambda story: story.add(facts.Point, name="store/other/event", conversation="other", parked=True), []),
        (lambda story: story.add(facts.Point, name="code/A.b/enter", conversation=None, parked=True), []),
    ],
)
def test_an_unanswered_call_is_laid_at_the_right_door(arrange, expected):
    assert unanswered(arrange) == expected


@given(st.floats(0.1, 15), st.floats(0, 1))
def test_a_short_silence_counts_only_if_the_server_was_idle_and_the_lab_on_time(seconds, cpu_share):
    assert unanswered(deaf, seconds=seconds, lag_s=seconds) == []
    stalled = seconds >= 1.2 and cpu_share * seconds < 0.1 * seconds
    assert unanswered(deaf, seconds=seconds, cpu_s=cpu_share * seconds) == ["call-stalled"] * stalled


@given(st.floats(0.1, 40), st.booleans())
def test_a_call_given_up_too_soon_to_blame_a_busy_server_is_blocked_and_never_a_pass(seconds, interfered):
    story = given_up(deaf if interfered else lambda story: None, seconds=seconds, cpu_s=seconds)
    mine, other = (interference, answers) if interfered else (answers, interference)
    assert bool(mine.judge(story.history).blocked) == (1.2 <= seconds < 20)
    assert bool(found(story)) == (seconds >= 20)
    assert not other.judge(story.history).blocked


def test_a_call_that_was_answered_while_the_trouble_lasted_was_only_slow():
    story = Story()
    deaf(story)
    call = story.add(facts.Call, op="history")
    story.wait("answer", "history", False, ref=call.seq, seconds=5.0)
    story.end(call, outcome="ok", status=200)
    assert codes(interference.judge(story.history)) == []


@given(st.booleans())
def test_a_hung_run_is_one_contracts_and_not_both(interfered):
    story = Story()
    story.send("go")
    if interfered:
        deaf(story)
    story.idle(30)
    story.wait("settle", met=False, reason="starting", seconds=30.0)
    assert found(story) == ["run-stalled" if interfered else "never-starts"]


@given(st.booleans())
def test_a_healthy_observer_is_not_left_behind_a_deaf_one(caught_up):
    story = Story()
    deaf(story)
    story.socket(observer="awake", transport="legacy")
    story.wait("caught_up", "awake", caught_up, seconds=5.0)
    assert codes(interference.judge(story.history)) == ["observer-starved"] * (not caught_up)


@given(st.sampled_from([200, 400]), st.sampled_from([0.5, 1.0, 2.0, 6.0]))
def test_the_health_route_stalls_only_by_long_work_after_a_failure(status, cpu_s):
    story = Story()
    story.request(status=status)
    story.wait("health", seconds=1.0 + cpu_s, server_cpu_s=cpu_s, conversation=None).t += cpu_s
    assert found(story) == ["health-stalled"] * (status == 400 and cpu_s > 1.5)


@given(st.sampled_from([404, 429, 500, 502, 503]), st.booleans())
def test_a_server_error_needs_healthy_storage(status, disk_failed):
    story = Story()
    story.call("create")
    if disk_failed:
        story.add(facts.Fault, kind="disk", subject="event")
    story.call("send", outcome="unknown", status=status)
    assert codes(answers.judge(story.history)) == ["server-error"] * (status in (500, 502) and not disk_failed)


def test_two_errors_have_one_signature_if_only_their_ids_differ():
    def circumstances(error):
        story = Story()
        story.call("send", outcome="unknown", status=500, answer=error)
        return answers.judge(story.history).violations[0].circumstances

    assert circumstances("no event 3f2a in /a/b") == circumstances("no event 77c1 in /c") != circumstances("no key")


@given(st.sampled_from(["read", "export", "write", "history", "create"]))
def test_a_call_on_any_route_needs_an_answer(op):
    assert unanswered(lambda story: None, op=op) == ["unanswered"]


@given(st.integers(0, 30))
def test_a_tool_excuses_a_silence_only_while_it_runs(idle_s):
    story = Story()
    story.send("go")
    story.action()
    call = story.add(facts.Call, op="pause")
    story.event("observation", call_id="c1")
    story.idle(idle_s)
    story.end(call, error="timeout")
    story.wait("answer", "pause", False, began_seq=call.seq, ref=call.seq, seconds=idle_s + 3.0)
    assert found(story) == ["unanswered"] * (idle_s >= 2)


@given(st.booleans())
def test_a_connection_is_closed_without_an_answer_only_by_a_fault(killed):
    story = Story()
    call = story.add(facts.Call, op="send")
    if killed:
        story.add(facts.Fault, kind="kill", subject="server")
    story.end(call, error="reset")
    assert found(story) == ["unanswered"] * (not killed)


@pytest.mark.parametrize(
    ("seconds", "cpu_s", "met", "expected", "unjudged"),
    [
        (2.0, 2.0, True, [], 0),
        (6.0, 5.0, True, [], 1),
        (6.0, 0.0, True, ["unanswered"], 0),
        (16.0, 15.0, True, ["unanswered"], 0),
        (30.0, 8.0, False, ["unanswered"], 0),
    ],
)
def test_a_busy_server_is_no_excuse_without_limit_for_the_health_route(seconds, cpu_s, met, expected, unjudged):
    story = Story()
    story.wait("health", met=met, seconds=seconds, server_cpu_s=cpu_s, conversation=None)
    assert (found(story), len(answers.judge(story.history).unjudged)) == (expected, unjudged)


@given(st.sampled_from(["paused", "running"]))
def test_the_status_route_says_what_the_log_did(says):
    story = Story()
    story.status("paused")
    story.call("status", answer=says)
    assert found(story) == ["stale-status"] * (says != "paused")


@given(st.booleans())
def test_a_run_on_a_server_that_has_lost_the_conversation_is_known_to_be_ending(lost):
    story = Story()
    if lost:
        story.call("delete", server="other")
    story.call("run")
    if not lost:
        story.status("running")
    story.call("interrupt", outcome="unknown", status=500)
    assert answers.judge(story.history).violations[0].circumstances.get("run") == ("ending" if lost else None)
