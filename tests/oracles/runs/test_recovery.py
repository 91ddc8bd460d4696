"""Servers whose runs outlive a request: resumed streams, recovered runs, and messages that only a run stores."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import accounting
from lab.oracles.history import durability
from lab.oracles.runs import ending
from lab.oracles.streams import resuming
from tests.support import Story, codes

PIECES = ["One, ", "two, ", "three, ", "four."]


@given(st.integers(1, 3), st.integers(0, 3), st.integers(1, 4))
def test_a_resumed_stream_has_each_piece_once(cut_at, resumed_at, ends_at):
    story = Story()
    story.request(text="".join(PIECES))
    for numbers, last_id, how in (range(cut_at), None, "dropped"), (range(resumed_at, ends_at), "e", "closed"):
        socket = story.socket(resumes_by="last-id", last_id=last_id)
        for number in numbers:
            story.frame(socket, "delta", text=PIECES[number], item="m", frame_id=f"e{number}")
        story.frame(socket, "other")
        story.end(socket, ending=how)
    got = [*range(cut_at), *range(resumed_at, ends_at)]
    wanted = ["duplicated"] if len(set(got)) < len(got) else [] if got == [0, 1, 2, 3] else ["gap"]
    assert codes(resuming.judge(story.history)) == wanted


@pytest.mark.parametrize(
    ("recovers", "cancelled", "status", "wanted"),
    [
        (True, False, "paused", ["never-resumed"]),
        (True, False, "finished", []),
        (True, True, "paused", []),
        (None, False, "paused", []),
    ],
)
def test_a_server_that_recovers_runs_leaves_none_stopped(recovers, cancelled, status, wanted):
    story = Story()
    story.history.servers[0].recovers = recovers
    story.send("Ship it")
    story.status("running")
    if cancelled:
        story.call("interrupt")
    story.restart("stop")
    story.status(status)
    assert codes(ending.judge(story.finish())) == wanted


@pytest.mark.parametrize(
    ("shown", "then", "wanted"),
    [(False, None, 1), (False, "interrupt", 0), (False, "error", 0), (True, "interrupt", 1), (True, None, 1)],
)
def test_a_message_that_only_its_run_stores_is_owed_once_that_run_got_anywhere(shown, then, wanted):
    story = Story()
    story.add(facts.Capability, stores_on_ack=False)
    story.event("agent_message")
    story.call("send", "Ship it")
    story.request(*["Ship it"] * shown)
    if then:
        story.call(then) if then == "interrupt" else story.status(then)
    assert codes(durability.judge(story.finish())) == ["acknowledged-lost"] * wanted


@pytest.mark.parametrize(("hung_up", "wanted"), [(False, "finished"), (True, None)])
def test_a_finished_command_that_is_said_to_be_aborted_is_told_from_a_killed_one(hung_up, wanted):
    story = Story()
    story.action()
    story.effect(hung_up=hung_up)
    story.call("interrupt")
    story.event("tool_error", call_id="c1", note="not_done")
    [violation] = accounting.judge(story.finish()).violations
    assert (violation.code, violation.circumstances.get("command")) == ("denied", wanted)


@given(st.booleans(), st.booleans(), st.booleans())
def test_a_failed_turn_may_be_left_out_only_if_it_had_no_effect_and_the_user_was_told(failed, told, acted):
    story = Story()
    story.add(facts.Capability, stores_on_ack=False)
    story.event("agent_message")
    story.call("send", "Ship it")
    story.request("Ship it", status=400 if failed else 200)
    if acted:
        story.effect()
    story.status("error" if told else "finished")
    assert codes(durability.judge(story.finish())) == ["acknowledged-lost"] * (acted or not (failed and told))


@given(st.booleans())
def test_a_hang_after_two_runs_at_once_is_told_from_any_other(at_once):
    story = Story()
    story.add(facts.Capability, send_while_running="unknown")
    story.send("Ship it")
    if not at_once:
        story.wait("settle")
    story.send("And tag it")
    story.idle(30)
    story.wait("settle", met=False, reason="running", seconds=30)
    [violation] = ending.judge(story.history).violations
    assert violation.circumstances.get("overlap") == ("yes" if at_once else None)
