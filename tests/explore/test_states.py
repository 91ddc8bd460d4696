"""Which points of a sweep are alike."""

from hypothesis import given
from hypothesis import strategies as st

from lab.explore.states import likelihood, state_left
from lab.history import facts
from tests.support import Story


def one_turn(chunks):
    story, points = Story(), {}

    def passes(*names):
        points.update({name: story.add(facts.Point, name=name, conversation="main") for name in names})

    story.send("Go")
    request = story.request()
    passes("provider/main/1", *(f"provider/main/1/chunk/{number}" for number in range(1, chunks + 1)))
    story.add(facts.ToolCall, call_id="c1", request=request.seq)
    passes("store/main/action", "store/main/marker", "effect/deploy/before")
    story.effect()
    passes("effect/deploy/after", "store/main/observation", "store/main/marker#2", "store/main/base_state")
    return story.history, points


@given(st.integers(1, 9))
def test_a_restart_is_the_same_until_something_lasting_has_changed(chunks):
    history, points = one_turn(chunks)
    sets = {}
    for name, point in points.items():
        sets.setdefault(state_left(history, point, "restart"), []).append(name.split("/", 2)[2])
    assert list(sets.values()) == [
        ["1", *(f"1/chunk/{number}" for number in range(1, chunks + 1)), "action"],
        ["marker"],
        ["before"],
        ["after", "observation"],
        ["marker#2", "base_state"],
    ]


def test_an_interrupt_tells_the_two_sides_of_an_effect_apart_and_a_pause_does_not():
    history, points = one_turn(1)
    sides = points["effect/deploy/before"], points["effect/deploy/after"]
    assert [len({state_left(history, side, fault) for side in sides}) for fault in ("interrupt", "pause")] == [2, 1]
    assert (
        likelihood(history, sides[1]) > likelihood(history, sides[0]) > likelihood(history, points["provider/main/1"])
    )
