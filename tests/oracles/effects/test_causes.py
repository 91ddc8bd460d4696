"""Every effect is judged, however it was caused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.oracles.effects import accounting, interrupts, once
from lab.oracles.shared.circumstances import action_context
from lab.oracles.shared.overlaps import Overlaps
from lab.translate.causes import file_runs_once, runs_once
from tests.support import Story, codes


@pytest.mark.parametrize(
    ("command", "once"),
    [
        ("cd app && PAY; echo done", True),
        ("make\nPAY | tee log", True),
        ("for n in 1 2; do PAY; done", False),
        ("pay() { PAY; }; pay; pay", False),
        ("seq 2 | xargs -n1 PAY", False),
        ("watch 'PAY'", False),
        ("echo 'left open; PAY", False),
    ],
)
def test_only_a_plain_list_of_commands_surely_runs_its_effect_once(command, once):
    assert runs_once(command, "PAY") == file_runs_once(f"#!/bin/sh\n{command}", "PAY") == once


@given(st.booleans(), st.booleans())
def test_a_command_that_may_loop_ran_again_only_if_a_new_run_found_it_open(may_loop, resumed):
    story = Story()
    story.action()
    story.effect(may_loop=may_loop)
    if resumed:
        story.status("error")
        story.call("run")
    story.effect(may_loop=may_loop)
    judgement = once.judge(story.finish())
    doubled = resumed or not may_loop
    assert ([each.code for each in judgement.violations], len(judgement.unjudged)) == (
        ["duplicated"] * doubled,
        1 - doubled,
    )


def test_two_calls_of_one_script_are_two_actions():
    story = Story()
    for call_id in ("c1", "c2"):
        story.action(call_id)
        story.effect(call_id, token="of the script")
    assert codes(once.judge(story.finish())) == []


def test_an_effect_with_no_action_is_said():
    story = Story()
    story.effect(None)
    story.effect(None)
    assert codes(accounting.judge(story.finish())) == ["unattributed"]
    assert "2 times" in once.judge(story.history).unjudged[0]


def test_an_answer_that_came_after_a_pause_had_its_effect():
    story = Story()
    story.call("pause")
    story.action()
    story.effect()
    assert codes(interrupts.judge(story.finish())) == ["effect-after-pause"]


def test_what_a_server_writes_after_a_delete_is_not_the_log_that_must_account_for_an_effect():
    story = Story()
    story.action()
    story.effect()
    story.event("observation", call_id="c1")
    story.finish()
    story.call("delete")
    story.read("disk", [])
    assert codes(accounting.judge(story.history)) == []


@given(st.booleans())
def test_an_action_that_was_loaded_while_pending_is_told_so_whatever_happens_to_it_later(restarted):
    story = Story()
    story.action()
    story.status("waiting_for_confirmation")
    if restarted:
        story.restart()
    story.call("approve")
    story.call("interrupt")
    history = story.finish()
    found = action_context(history, Overlaps(history), "main", "c1").circumstances
    assert (found["after"], found["carried"]) == ("interrupt", "restart" if restarted else None)
