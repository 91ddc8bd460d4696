"""What the server's files hold: during a write, at rest and after a delete."""

from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import durability
from lab.oracles.isolation import cleanup
from tests.support import Story, codes


@given(st.lists(st.sampled_from(["whole", "torn", "missing"]), max_size=4), st.booleans())
def test_a_file_that_was_once_whole_stays_so_unless_the_lab_damaged_it(states, damaged):
    story = Story()
    story.send("go")
    if damaged:
        story.add(facts.Fault, kind="damage", subject="meta")
    for state in ("missing", "whole", *states):
        story.add(facts.StoredFile, kind="meta", state=state, writing=True)
    assert codes(durability.judge(story.finish())) == ["torn-write"] * (not damaged and bool(set(states) - {"whole"}))


@given(st.sampled_from(["fail", "ok"]))
def test_only_a_create_that_failed_may_remove_the_files_that_it_wrote(outcome):
    story = Story()
    story.call("create", outcome=outcome)
    for state in ("whole", "missing"):
        story.add(facts.StoredFile, kind="meta", state=state)
    story.call("create")
    story.send("go")
    assert codes(durability.judge(story.finish())) == ["torn-write"] * (outcome == "ok")


def test_an_event_file_must_be_readable():
    story = Story()
    story.send("go")
    story.finish().reads[-1].unreadable = [1]
    assert codes(durability.judge(story.history)) == ["torn-file"]


@given(st.lists(st.sampled_from(["trash/a.json", "index.db"]), unique=True))
def test_no_file_holds_the_text_of_a_deleted_conversation(files):
    story = Story()
    call = story.call("delete")
    story.add(facts.Census, occasion="delete", call=call.seq)
    story.add(facts.Search, call=call.seq, sought=1, files=files, texts=["Ship it"] * len(files))
    assert codes(cleanup.judge(story.history)) == ["text-left"] * bool(files)
