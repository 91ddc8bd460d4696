from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history.prompts import judge
from tests.oracles.turns import Turns
from tests.support import codes


@given(st.lists(st.sampled_from(["finished", "failed", "cut"]), min_size=1, max_size=3), st.data())
def test_a_prompt_may_lack_a_failed_turn_and_no_other(endings, data):
    story, kept = Turns(), []
    for number, ending in enumerate(["finished", *endings]):
        said = story.turn(f"message {number}", *kept, ending=ending)
        kept += said if ending == "finished" or data.draw(st.booleans()) else ()
    story.restart()
    lost = data.draw(st.sampled_from([None, *kept]))
    story.turn("the last", *(each for each in kept if each is not lost))
    owed = lost and any(call.outcome == "ok" and call.open_at(lost.seq) for call in story.history.calls)
    assert codes(judge(story.history)) == (["forgotten"] if owed else [])


def test_a_long_prompt_may_lack_its_oldest_turns_and_no_others():
    for dropped, wanted in ((slice(0, 2), []), (slice(2, 4), ["forgotten"]), (slice(0, 1), ["forgotten"])):
        story, kept = Turns(), []
        for number in range(9):
            kept += story.turn(f"message {number}", *kept)
        del kept[dropped]
        story.turn("the last", *kept)
        assert codes(judge(story.history)) == wanted


def test_a_turn_need_not_hold_one_that_ended_while_it_was_under_way():
    story = Turns()
    slow = story.begin("first")
    story.turn("second")
    story.ask(slow)
    story.answer(slow)
    assert codes(judge(story.history)) == []


def test_an_answered_message_reaches_the_model_once():
    story = Turns()
    story.answer(story.begin("refused"), ending="refused")
    story.answer(story.begin("dropped"))
    send = story.begin("doubled")
    story.ask(send, send)
    story.answer(send)
    assert codes(judge(story.history)) == ["heard-twice", "never-heard"]


def test_the_history_holds_each_answered_turn():
    for texts, wanted in ((["hello", "About  hello"], []), (["hello"], ["missing-from-history"])):
        story = Turns()
        story.turn("hello")
        read = story.call("history")
        story.history.add(*(facts.Piece(seq=story.seq, call=read.seq, text=each) for each in texts))
        assert codes(judge(story.history)) == wanted


def test_a_call_with_an_old_id_is_not_given_the_old_result():
    for ran, result, wanted in ((False, "Paid", ["wrong-result"]), (True, "Paid", []), (False, "That id is taken", [])):
        story = Turns()
        send = story.begin("pay")
        story.add(facts.ToolCall, call_id="c1", shown="pay(1)")
        story.effect()
        story.add(facts.ToolCall, call_id="c1", shown="pay(2)")
        if ran:
            story.effect(token="second")
        seq = story.ask(send).seq
        story.history.add(
            *(facts.PromptMessage(seq=seq, role="tool", result_of="c1", text=e) for e in ("Paid", result))
        )
        story.answer(send)
        assert codes(judge(story.history)) == wanted
