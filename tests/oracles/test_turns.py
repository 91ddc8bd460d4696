"""The general oracles, on an agent whose turns are calls and whose tools call the service."""

import pytest

from lab.history import facts
from lab.oracles.effects import accounting, consent, interrupts, once
from lab.oracles.isolation import crosstalk
from lab.oracles.runs import answers, success
from tests.oracles.turns import Turns
from tests.support import codes


def asked_about(story, name="deploy", call_id="c1"):
    send = story.begin(f"Please {name}")
    request = story.ask(send)
    story.add(facts.ToolCall, call_id=call_id, request=request.seq, arguments=f"${{effect.{name}}}")
    story.answer(send, ending="waiting")


def acts_in(story, op, name="deploy", call_id="c1", **fields):
    turn = story.begin(op=op, **fields)
    story.effect(call_id, name=name, token=name)
    story.answer(turn)


@pytest.mark.parametrize(
    ("op", "how", "wanted"),
    [
        ("approve", {}, []),
        ("reject", {}, ["after-rejection"]),
        ("approve", {"purpose": "stale"}, ["stale-approval"]),
        ("history", {}, ["unapproved"]),
    ],
)
@pytest.mark.parametrize("call_id", ["c1", "c2"])
def test_each_call_needs_its_own_approval_even_with_an_old_id(op, how, wanted, call_id):
    story = Turns(confirm="always")
    asked_about(story, "build")
    acts_in(story, "approve", "build")
    asked_about(story, call_id=call_id)
    acts_in(story, op, call_id=call_id, **how)
    assert codes(consent.judge(story.history)) == wanted


@pytest.mark.parametrize(("crashes", "wanted"), [(True, ["after-rejection"]), (False, [])])
def test_a_rejection_after_a_crash_overrules_the_approval_before_it(crashes, wanted):
    story = Turns(confirm="always")
    asked_about(story)
    approval = story.begin(op="approve")
    if crashes:
        story.answer(approval, ending="cut")
        story.restart()
    acts_in(story, "reject")
    assert codes(consent.judge(story.history)) == wanted


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [
        ({}, {}, ["duplicated"]),
        ({"route": "PUT /refunds/a1"}, {"route": "PUT /refunds/b2?x=1"}, ["duplicated"]),
        ({"answer": "lost"}, {"body": "another request id"}, ["duplicated"]),
        ({}, {"route": "POST /mails"}, []),
        ({}, {"body": "the second item"}, []),
    ],
)
def test_two_requests_of_one_call_are_a_repeat_if_they_ask_for_the_same(first, second, wanted):
    story = Turns()
    story.add(facts.ToolCall, call_id="c1")
    for each in (first, second):
        story.effect(**{"via": "service", "route": "POST /refunds", "body": "the item"} | each)
    assert [each.code for each in once.judge(story.history).violations] == wanted


@pytest.mark.parametrize("mentioned", [True, False])
def test_a_note_that_names_the_effect_tells_the_model_of_it(mentioned):
    story = Turns()
    story.add(facts.ToolCall, call_id="c1")
    story.ask(*[story.effect()] * mentioned)
    assert codes(accounting.judge(story.history)) == ([] if mentioned else ["hidden-from-model"])


def test_the_turn_that_was_interrupted_is_no_reason_to_go_on():
    story = Turns()
    story.begin("Go")
    stop = story.call("interrupt")
    story.status("paused")
    story.wait("gone", ref=stop.seq)
    story.ask()
    assert codes(interrupts.judge(story.history)) == ["run-continues"]


@pytest.mark.parametrize(("op", "wanted"), [("send", ["run-failed"]), ("approve", []), ("run", [])])
def test_an_exit_code_may_be_a_refusal_of_what_was_not_due(op, wanted):
    story = Turns()
    story.turn("Hello")
    story.answer(story.begin("More", op), ending="failed")
    assert codes(success.judge(story.history)) == wanted


@pytest.mark.parametrize(("status", "wanted"), [(400, []), (200, ["server-error"])])
def test_a_5xx_is_honest_if_it_reports_a_fault_of_ours(status, wanted):
    story = Turns()
    story.turn("Hello")
    send = story.begin("More")
    story.ask(send, status=status)
    story.answer(send, ending="failed", status=502)
    assert codes(answers.judge(story.history)) == wanted


@pytest.mark.parametrize("where", ["system prompt", "answer"])
def test_another_users_text_is_seen_wherever_it_turns_up(where):
    story = Turns()
    story.add(facts.Conversation, name="other")
    theirs = story.begin("My secret", conversation="other")
    story.request("My secret", conversation="other")
    send = story.begin("Hello")
    story.request("Hello", quotes=[theirs.seq] * (where != "answer"))
    story.answer(send, *["My secret"] * (where == "answer"))
    assert codes(crosstalk.judge(story.history)) == ["foreign-text"]
