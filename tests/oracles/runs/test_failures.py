"""After a fault, a failed run says so, and the conversation takes a new message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.runs.success import judge
from tests.support import Story, codes

FAULTS = {
    "kill": lambda story: story.restart(),
    "cancel": lambda story: story.call("interrupt"),
    "provider-failure": lambda story: (story.request(status=500), story.status("error")),
}


def at_rest_after(fault):
    story = Story()
    story.call("create")
    story.send("go")
    story.request("go")
    story.status("finished")
    FAULTS[fault](story)
    story.idle(1)
    story.wait("settle")
    return story


@given(st.sampled_from(list(FAULTS)), st.sampled_from(["answered", "refused", "failed", "full"]), st.booleans())
def test_a_message_after_a_fault_gets_to_the_model(fault, how, by_http):
    story = at_rest_after(fault)
    if how in ("refused", "full"):
        status = (404 if how == "refused" else 429) if by_http else None
        story.call("send", "again", outcome="fail", status=status, busy=how == "full")
    else:
        story.send("again")
        story.request("go", "again") if how == "answered" else story.status("error")
    found = [(each.code, dict(each.circumstances)) for each in judge(story.finish()).violations]
    assert found == [("cannot-go-on", {"after": fault, "how": how})] * (how in ("refused", "failed"))


@pytest.mark.parametrize(
    "reason",
    [
        lambda story: story.call("delete"),
        lambda story: story.status("waiting_for_confirmation"),
        lambda story: story.send("first"),
        lambda story: story.add(facts.Fault, kind="damage", subject="meta"),
    ],
)
def test_a_refusal_may_have_a_good_reason(reason):
    story = at_rest_after("kill")
    reason(story)
    story.call("send", "again", outcome="fail", status=409)
    assert codes(judge(story.finish())) == []


@given(st.sampled_from(["finished", "error"]), st.booleans())
def test_a_run_whose_last_request_failed_is_not_finished(status, retried):
    story = Story()
    story.send("go")
    story.request("go", status=500)
    if retried:
        story.request("go")
    story.status(status)
    found = [each.code for each in judge(story.finish()).violations]
    assert found == ["failure-called-finished"] * (status == "finished" and not retried)
