import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import settings
from tests.support import Story, codes

MODELS = st.sampled_from(["first", "second", "third"])


def carry(story, across):
    if across == "restart":
        story.restart()
    elif across == "eviction":
        story.span(facts.Idle, evicted=True)


@given(st.lists(MODELS, max_size=3), MODELS, st.sampled_from(["nothing", "restart", "eviction"]))
def test_a_request_asks_the_last_model_that_was_acknowledged(switches, asked, across):
    story = Story(model="first")
    for model in switches:
        story.call("write", model, setting="model")
    carry(story, across)
    story.call("run")
    story.request(model=asked)
    found = [(each.code, each.circumstances["across"]) for each in settings.judge(story.finish()).violations]
    assert found == [("wrong-model", across)] * (asked != ["first", *switches][-1])


def test_a_request_that_was_on_its_way_may_ask_the_old_model():
    story = Story(model="first")
    story.call("run")
    story.call("write", "second", setting="model")
    on_its_way = story.request(model="first")
    assert settings.judge(story.history).violations == []
    story.add(facts.Chunk, request=on_its_way.seq, text="", finishes=True)
    story.request(model="first")
    assert codes(settings.judge(story.history)) == ["wrong-model"]


@pytest.mark.parametrize(("offered", "found"), [(["terminal", "pay", "new"], []), (["terminal"], ["tools-lost"])])
def test_tools_are_still_offered_after_an_eviction(offered, found):
    story = Story(tools=["terminal"])
    story.request(tools=["terminal", "pay"])
    carry(story, "eviction")
    story.request(tools=offered)
    assert codes(settings.judge(story.finish())) == found


@pytest.mark.parametrize(("again", "found"), [("abc", []), ("", ["secret-lost"])])
def test_an_mcp_server_gets_the_same_credentials_after_a_restart(again, found):
    story = Story()
    story.add(facts.ToolList, credentials="abc")
    story.restart()
    story.add(facts.ToolList, credentials=again)
    assert codes(settings.judge(story.finish())) == found
