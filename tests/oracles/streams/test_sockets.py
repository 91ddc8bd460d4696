from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.streams import by_id, replay, streaming
from tests.support import Story, codes


def session(length, after, replay_end, change=lambda positions: positions, *, caught_up=True):
    story = Story()
    log = [story.event("user_message") for _ in range(length)]
    socket = story.socket(after=after)
    story.frame(socket, "sync", position=replay_end)
    for position in change(list(range(min(after, replay_end) + 1, length))):
        story.frame(socket, "durable", log[position])
    story.frame(socket, "transient")
    if caught_up:
        story.wait("caught_up", "ui", ref=length - 1)
    return story, socket


SHAPES = st.integers(3, 12).flatmap(lambda n: st.tuples(st.just(n), st.integers(-1, n + 3), st.integers(0, n - 3)))


@given(SHAPES, st.integers(0, 12))
def test_a_true_suffix_passes_and_so_does_any_start_of_it_that_was_cut(shape, kept):
    assert codes(replay.judge(session(*shape)[0].finish())) == []
    assert codes(replay.judge(session(*shape, lambda got: got[:kept], caught_up=False)[0].finish())) == []


@given(SHAPES, st.data())
def test_each_change_to_a_suffix_has_its_own_code(shape, data):
    def index(got):
        return data.draw(st.integers(0, len(got) - 1))

    changes = {
        "missing": lambda got: got[: (n := index(got))] + got[n + 1 :],
        "duplicated": lambda got: [*got, got[index(got)]],
        "out-of-order": lambda got: [*got[1:], got[0]],
    }
    for code, change in changes.items():
        assert codes(replay.judge(session(*shape, change)[0].finish())) == [code]


@given(st.booleans(), st.booleans())
def test_a_duplicate_is_told_apart_only_if_it_was_stored_while_its_socket_connected(known_before, replayed):
    story = Story()
    early = story.event("user_message")
    socket = story.socket(after=-1)
    log = [early, story.event("user_message"), story.event("user_message")]
    story.frame(socket, "sync", position=1)
    for event in (*log, log[0 if known_before else 1 if replayed else 2]):
        story.frame(socket, "durable", event)
    [violation] = replay.judge(story.finish()).violations
    assert ("stored" in dict(violation.circumstances)) == (replayed and not known_before)


def test_an_event_at_the_cursor_is_not_replayed():
    assert codes(replay.judge(session(5, 2, 4, lambda got: [2, *got])[0].finish())) == ["before-cursor"]


def test_frames_that_have_no_place_in_a_replay():
    for code, kind, fields in (
        ("cursor-on-transient", "transient", {"position": 3}),
        ("progress-replayed", "delta", {"item": "e2"}),
    ):
        story, socket = session(3, -1, 2)
        story.frame(socket, kind, **fields)
        assert codes(replay.judge(story.finish())) == [code]


def test_a_slow_consumer_may_be_dropped_but_an_event_may_not_end_every_replay():
    for reason, expected in (("slow_consumer", []), ("frame_too_large", ["replay-impossible"])):
        story, socket = session(5, -1, 4, lambda got: got[:2], caught_up=False)
        story.end(socket, ending="closed", code=1013, reason=reason)
        assert codes(replay.judge(story.finish())) == expected


def test_a_first_connection_to_an_empty_log_exercises_no_replay():
    story = Story()
    socket = story.socket()
    story.frame(socket, "sync")
    story.frame(socket, "durable", story.event("system"))
    assert not replay.judge(story.finish()).exercised


@given(st.lists(st.integers(0, 3), max_size=10), st.lists(st.integers(0, 3), max_size=10))
def test_a_legacy_consumer_needs_every_event_in_any_order_over_any_sockets(first, second):
    story = Story()
    log = [story.event("user_message") for _ in range(4)]
    for got in (first, second):
        socket = story.socket(resumes_by="ids", after=None)
        for position in got:
            story.frame(socket, "durable", log[position])
        if got is first:
            story.end(socket)
    story.wait("caught_up", "ui", ref=3)
    assert codes(by_id.judge(story.finish())) == ([] if len({*first, *second}) == 4 else ["incomplete"])


@given(st.lists(st.sampled_from(["durable", "item_aborted"]), max_size=2, unique=True), st.booleans())
def test_an_item_is_retired_once_if_the_socket_stayed_to_see_it(ends, stayed):
    story = Story()
    socket = story.socket()
    story.frame(socket, "item_started", item="i")
    for kind in ends:
        story.frame(socket, kind, **{"event_id" if kind == "durable" else "item": "i"})
    story.wait("caught_up", "ui") if stayed else story.end(socket)
    found = [each.code for each in streaming.judge(story.finish()).violations]
    assert found == {0: ["never-retired"] * stayed, 1: [], 2: ["retired-twice"]}[len(ends)]


@given(st.text("ab", min_size=1, max_size=4), st.text("ab", min_size=1, max_size=4), st.booleans())
def test_an_answer_may_repeat_an_abandoned_attempt_but_not_include_it(abandoned, retry, joined):
    story = Story()
    story.request(text=abandoned, finished=False, fault="abort")
    story.request(text=retry)
    story.event("agent_message", abandoned * joined + retry)
    assert codes(streaming.judge(story.finish())) == ["abandoned-text-in-answer"] * joined


def test_deltas_of_two_attempts_are_told_apart_only_by_their_attempt():
    for item, attempt, expected in (
        ("i", 2, []),
        ("i", 1, ["attempts-joined"]),
        (None, 1, ["legacy-attempts-joined"]),
    ):
        story = Story()
        socket = story.socket()
        for number, text in ((1, "old"), (attempt, "new")):
            story.request(text=text, finished=text == "new")
            story.add(facts.Frame, socket=socket.seq, kind="delta", item=item, attempt=number, text=text)
        story.event("agent_message", "new")
        assert codes(streaming.judge(story.finish())) == expected


def test_events_need_a_sync_frame_first():
    story = Story()
    story.frame(story.socket(), "durable", story.event("user_message"))
    assert codes(replay.judge(story.finish())) == ["no-sync"]


@given(st.booleans(), st.booleans())
def test_a_replay_has_the_stored_events_and_no_transient_frame_ahead_of_them(swapped, early):
    story = Story()
    first, second = story.event("user_message"), story.event("agent_message")
    socket = story.socket()
    story.frame(socket, "sync", position=1)
    if early:
        story.frame(socket, "transient")
    story.frame(socket, "durable", second if swapped else first, position=0)
    assert codes(replay.judge(story.finish())) == ["transient-in-replay"] * early + ["wrong-event"] * swapped


@given(st.booleans())
def test_a_released_client_may_fail_only_under_a_fault(faulted):
    story = Story()
    socket = story.socket(transport="legacy", client="typescript 1.0")
    if faulted:
        story.add(facts.Fault, kind="cut", subject="ui")
    story.end(socket, ending="failed")
    assert [each.code for each in by_id.judge(story.finish()).violations] == ["client-failed"] * (not faulted)


def test_a_stream_with_no_finish_reason_is_not_a_whole_answer():
    story = Story()
    story.request(text="Half", finished=False, fault="truncate")
    story.event("agent_message", "Half")
    assert codes(streaming.judge(story.finish())) == ["truncated-answer"]


def test_without_a_sync_frame_a_cursor_past_the_end_is_owed_nothing_in_particular():
    story = Story()
    socket = story.socket(syncs=False, after=1000)
    for _ in range(2):
        story.frame(socket, "durable", story.event("user_message"))
    assert codes(replay.judge(story.finish())) == []


@given(st.integers(1, 3))
def test_without_a_sync_frame_a_gap_has_one_signature_whenever_it_was_stored(stored_before):
    story = Story()
    log = [story.event("user_message") for _ in range(stored_before)]
    socket = story.socket(syncs=False, after=0)
    log += [story.event("user_message") for _ in range(3 - stored_before)]
    story.frame(socket, "durable", log[2])
    assert [(each.code, each.circumstances) for each in replay.judge(story.finish()).violations] == [("missing", {})]
