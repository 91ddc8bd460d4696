from hypothesis import given
from hypothesis import strategies as st

from lab.oracles.runs.progress import judge
from tests.support import Story, codes


def tool(story, number):
    story.action(f"c{number}", text="ls", gist="ls")
    story.event("observation", "a", call_id=f"c{number}", gist="a")


def empty_answer(story, _):
    story.event("agent_message")
    story.event("other", "Please go on.", note="prompt")


def prompt_in_the_users_name(story, _):
    story.event("agent_message", "Working on it.")
    story.event("user_message", "Please go on.")


def plain_message(story, _):
    story.event("agent_message", "Working on it.")


TURNS = st.sampled_from([tool, empty_answer, prompt_in_the_users_name, plain_message])


@given(TURNS, st.integers(4, 12), st.booleans())
def test_a_loop_of_any_kind_of_turn_is_found(turn, count, watched):
    story = Story(stuck_detection=watched)
    story.send("go")
    for number in range(count):
        turn(story, number)
    assert codes(judge(story.finish())) == ["exact-loop" if watched else "stagnant"] * (count >= 7)


def test_the_same_answer_to_each_of_the_users_messages_is_no_loop():
    story = Story(stuck_detection=True)
    for _ in range(12):
        story.send("Go on")
        plain_message(story, None)
    assert judge(story.finish()).violations == []
