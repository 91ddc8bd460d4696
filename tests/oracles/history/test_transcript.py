"""Each prompt holds all that was said before it, and an excuse covers only what it can explain."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history.prompts import judge
from tests.oracles.turns import Turns
from tests.support import codes


class Talk(Turns):
    """A conversation with a log. `shown` is what a sound agent's next prompt would hold."""

    def __init__(self, as_calls=False):
        super().__init__()
        self.shown, self.as_calls = [], as_calls

    def prompt(self, text="", shown=None):
        quotes = [call.seq for call in self.history.calls if call.is_turn and call.end_seq is None]
        request = self.add(facts.Request, text=text, tools=["terminal"], quotes=quotes)
        self.history.add(*(facts.PromptMessage(seq=request.seq, **each) for each in shown or self.shown))
        return self.end(request)

    def exchange(self, name, with_a_call=False, change=list):
        """A whole turn. `change` is given its last prompt, and returns what the model gets."""
        turn = self.begin(f"Please see to {name}") if self.as_calls else self.send(f"Please see to {name}")
        self.shown.append({"role": "user", "text": turn.text})
        if with_a_call:
            self.add(facts.ToolCall, call_id=name, request=self.prompt().seq, arguments='{"command": "ls"}')
            self.event("action", "ls", call_id=name)
            self.event("observation", f"The files of {name}", call_id=name)
            self.shown.append({"role": "assistant", "calls": [name], "arguments": ['{"command":"ls"}']})
            self.shown.append({"role": "tool", "result_of": name, "text": f"The files of {name}"})
        said = self.prompt(f"That was all there is to say of {name}", change(self.shown)).text
        self.event("agent_message", said)
        self.shown.append({"role": "assistant", "text": said})
        if self.as_calls:
            self.answer(turn)
        else:
            self.status("finished")
            self.wait("settle")

    def found(self):
        return codes(judge(self.finish()))


def without(*places):
    return lambda shown: [each for place, each in enumerate(shown) if place not in places]


@given(st.lists(st.booleans(), min_size=1, max_size=3), st.booleans(), st.data())
def test_a_prompt_may_lack_nothing_that_was_said(calls, restarts, data):
    talk = Talk()
    for number, with_a_call in enumerate(calls):
        talk.exchange(f"t{number}", with_a_call)
    if restarts:
        talk.restart()
    lost = data.draw(st.sets(st.integers(0, len(talk.shown) - 1), max_size=2))
    talk.exchange("the last", change=without(*lost))
    assert talk.found() == ["forgotten"] * bool(lost)


def replacing(place, **fields):
    return lambda shown: [each | fields if number == place else each for number, each in enumerate(shown)]


@pytest.mark.parametrize("as_calls", [False, True])
@pytest.mark.parametrize(
    ("change", "code"),
    [
        (replacing(1, arguments=['{"command": "rm"}']), "altered"),
        (replacing(2, text="Other files"), "altered"),
        (replacing(3, text="That was all there is to say of it, more or less"), "altered"),
        (lambda shown: [*shown[:3], shown[4], shown[3], *shown[5:]], "reordered"),
        (lambda shown: [*shown[:4], *shown[3:]], "repeated"),
        (without(3), "forgotten"),
    ],
)
def test_a_prompt_holds_it_once_unchanged_and_in_order(as_calls, change, code):
    talk = Talk(as_calls)
    talk.exchange("one", with_a_call=True)
    talk.restart()
    talk.exchange("two", with_a_call=True, change=change)
    assert talk.found() == [code]


def test_a_condensation_excuses_only_what_it_forgets():
    for lost, wanted in (((0, 1), []), ((0, 1, 2), ["forgotten"])):
        talk = Talk()
        talk.exchange("one")
        talk.exchange("two")
        talk.add(facts.Condensation, forgotten=[event.id for event in talk.logs["main"][:2]])
        talk.exchange("three", change=without(*lost))
        assert talk.found() == wanted


@pytest.mark.parametrize("upset", ["write", "damage"])
def test_an_unknown_route_or_a_damaged_file_excuses_only_what_came_before_it(upset):
    for lost, wanted in (((0, 1), []), ((3,), ["forgotten"])):
        talk = Talk()
        talk.exchange("one")
        talk.call("write") if upset == "write" else talk.span(facts.Fault, kind="damage", subject="e4")
        talk.exchange("two")
        talk.exchange("three", change=without(*lost))
        assert talk.found() == wanted


def test_a_new_title_excuses_nothing():
    talk = Talk()
    talk.exchange("one")
    talk.call("write", purpose="label")
    talk.exchange("two", change=without(0))
    assert talk.found() == ["forgotten"]


@pytest.mark.parametrize(("lost", "wanted"), [((2, 3), []), ((1, 2, 3), ["forgotten"]), ((3,), ["left-behind"])])
def test_after_a_move_the_prompt_is_just_that_branch(lost, wanted):
    talk = Talk()
    talk.exchange("one")
    talk.exchange("two")
    talk.call("write", talk.logs["main"][1].id, purpose="navigate")
    talk.exchange("three", change=without(*lost))
    assert talk.found() == wanted


def test_a_chat_app_may_keep_only_messages_and_last_words_if_it_always_does():
    for first, wanted in ((without(1, 2), []), (list, ["forgotten"])):
        talk = Talk(as_calls=True)
        talk.add(facts.Capability, features=["answers", "own-history"], stores_on_ack=False)
        talk.exchange("one", with_a_call=True)
        talk.exchange("two", change=first)
        talk.exchange("three", change=without(1, 2))
        assert talk.found() == wanted
