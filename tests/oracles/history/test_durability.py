from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history.durability import judge
from tests.support import Story, codes


@given(st.lists(st.sampled_from(["send", "rest", "disk", "restart", "publish"]), max_size=15))
def test_a_log_that_only_grows_passes(script):
    story = Story()
    socket = story.socket()
    story.send("first")
    for step in script:
        if step == "send":
            story.send(f"m{story.seq}")
        elif step == "publish":
            story.frame(socket, "durable", story.event("agent_message"))
        else:
            story.restart() if step == "restart" else story.read(step)
    assert codes(judge(story.finish())) == []


@given(st.integers(2, 8), st.data(), st.sampled_from(["rest", "disk"]))
def test_an_event_that_was_read_may_not_be_lost_moved_or_changed(length, data, via):
    index = data.draw(st.integers(0, length - 2))
    for code in ("lost", "moved", "changed"):
        story = Story()
        log = [story.event("agent_message") for _ in range(length)]
        before = story.read(via)
        story.restart()
        if code == "changed":
            before.digests[index] = "other"
        else:
            story.logs["main"] = log[:index] + log[index + 1 :] + [log[index]] * (code == "moved")
        judgement = judge(story.finish())
        assert codes(judgement) == [code]
        assert judgement.violations[0].circumstances["after"] == "kill"


def test_only_an_acknowledged_message_must_be_there():
    for outcome, expected in (("ok", ["acknowledged-lost"]), ("unknown", []), ("fail", [])):
        story = Story()
        story.send("kept")
        story.call("send", "gone", outcome=outcome)
        assert codes(judge(story.finish())) == expected


def test_a_published_event_must_be_there_unless_the_lab_damaged_it():
    for damage, expected in ((False, ["published-lost"]), (True, [])):
        story = Story()
        story.send("kept")
        story.frame(story.socket(), "durable", story.event("agent_message"))
        gone = story.logs["main"].pop()
        if damage:
            story.add(facts.Fault, kind="damage", subject=gone.id)
        assert codes(judge(story.finish())) == expected


def test_at_rest_the_server_serves_all_that_is_on_disk_but_a_late_state_update():
    for kind, expected in (("agent_message", ["not-served"]), ("state", [])):
        story = Story()
        story.send("hi")
        story.wait("settle")
        story.read("rest")
        story.event(kind)
        story.read("disk")
        assert codes(judge(story.history)) == expected


def test_the_history_stays_readable_after_a_crash():
    story = Story()
    story.restart()
    story.call("history", outcome="unknown", status=500)
    assert codes(judge(story.history)) == ["unreadable"]


@given(st.sampled_from(["durable", "transient", "delta"]), st.booleans())
def test_a_webhook_carries_no_deltas_and_what_it_carries_is_stored(kind, stored):
    story = Story()
    story.send("go")
    event = story.event("agent_message")
    story.add(facts.Post, kind=kind, event_id=event.id if kind == "durable" else None)
    if not stored:
        story.logs["main"].pop()
    expected = {"durable": ["posted-lost"] * (not stored), "transient": [], "delta": ["webhook-transient"]}
    assert codes(judge(story.finish())) == expected[kind]
