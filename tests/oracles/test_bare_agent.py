"""An agent with no HTTP, no shell, no route to create a conversation and no log."""

import pytest

from lab.history import facts
from lab.verdicts.judge import judge_contracts, unproven
from tests.oracles.kinds import BARE
from tests.support import Story


class Bare(Story):
    def __init__(self, *features, **conversation):
        super().__init__(**conversation)
        own = {"shell_tool": "", "shell_arguments": [], "stores_on_ack": False, "tool_blocks_calls": False}
        self.add(facts.Capability, features=[*BARE, *features], consent_by=["approve"], **own)

    def call(self, op, text="", **fields):
        return super().call(op, text, status=None, **fields)

    def begin(self):
        self.call("create")
        self.call("send", "Ship it")
        self.status("running")
        self.add(facts.ToolCall, call_id="c1", tool="deploy", arguments="{}", request=self.request("Ship it").seq)

    def rest(self, status="finished"):
        self.status(status)
        self.wait("settle")

    def go_on(self, status="finished"):
        self.request("Ship it", ("result", "c1"))
        self.rest(status)

    def judged(self):
        self.results, self.unjudged = judge_contracts(self.history, exercises=(), known=())
        assert [each.blocked for each in self.results if each.blocked] == []
        self.exercised = {f"{each.id}/{code}" for each in self.results for code in each.exercised}
        return [violation for each in self.results for violation in each.violations]


def test_a_sound_run_passes_and_claims_nothing_that_needs_a_log_a_shell_or_http():
    story = Bare(confirm="always")
    story.begin()
    story.rest("waiting_for_confirmation")
    story.call("approve")
    story.effect()
    story.go_on()
    assert story.judged() == []
    assert unproven(story.history, story.results) == []
    assert {"EFFECT-CONSENT-001/unapproved", "ACTION-RESULT-001/call-without-result"} <= story.exercised
    assert not story.exercised & {"RUN-SUCCEEDS-001/tool-failed", "API-ANSWERS-001/server-error"}


def test_a_create_that_the_lab_itself_accepted_tests_nothing():
    story = Bare()
    story.call("create")
    assert (story.judged(), story.results) == ([], [])


@pytest.mark.parametrize(("limit", "found"), [(2, []), (9, ["run-failed"])])
def test_an_error_at_the_limit_of_steps_needs_no_event(limit, found):
    story = Bare(max_steps=limit)
    story.begin()
    story.go_on("error")
    assert [each.code for each in story.judged()] == found


@pytest.mark.parametrize("over", [False, True])
def test_a_call_is_over_once_the_model_is_shown_its_result(over):
    story = Bare()
    story.begin()
    story.effect()
    if over:
        story.request("Ship it", ("result", "c1"))
    cancel = story.call("interrupt")
    story.status("paused")
    story.wait("gone", ref=cancel.seq)
    assert story.judged() == []
    assert ("INTERRUPT-STOP-001/tool-survives" in story.exercised) == (not over)


@pytest.mark.parametrize(("hung_up", "found"), [(False, []), (True, ["false-success"])])
def test_the_status_of_an_ordinary_tool_is_held_against_its_effect(hung_up, found):
    story = Bare("turns")
    story.begin()
    story.effect(hung_up=hung_up)
    story.add(facts.Update, kind="tool", call_id="c1", status="completed")
    assert [each.code for each in story.judged()] == found
    assert "TOOL-STATUS-001/false-success" in story.exercised


def test_a_refusal_after_a_fault_is_worded_without_a_status():
    story = Bare()
    story.begin()
    story.call("interrupt")
    story.rest("paused")
    story.call("send", "Again", outcome="fail", answer="No such session")
    story.wait("settle")
    [violation] = story.judged()
    assert violation.message == "After a cancel, the message 'Again' was refused: 'No such session'."


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ({"outcome": "fail", "answer": "No"}, "was refused: 'No'"),
        ({"outcome": "fail", "busy": True}, "was refused"),
        ({"outcome": "unknown", "answer": "Oops"}, "failed: 'Oops'"),
        ({"outcome": "fail", "error": "declined", "answer": "nothing waits"}, "was not sent: nothing waits"),
    ],
)
def test_a_call_that_was_not_accepted_is_said(ending, said):
    story = Bare()
    story.call("approve", **ending)
    assert story.judged() == []
    assert story.unjudged[-1] == f"an approve call for 'main' {said}"


@pytest.mark.parametrize(("other", "reason"), [(False, "created no conversation"), (True, "did not create 'main'")])
def test_a_refused_create_blocks_the_run_and_says_why(other, reason):
    story = Bare()
    story.call("create", outcome="fail", answer="Log in first")
    story.call("send", "Ship it", outcome="fail")
    if other:
        story.call("create", conversation="other")
    assert unproven(story.history, ()) == [f"the server {reason} (it was refused: Log in first)"]
