import json

from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands.oracles.views import judge
from lab.agents.openhands.views import read_listing
from lab.history import facts
from tests.support import Story, codes

SOURCES = st.lists(st.sampled_from(["user", "agent"]), max_size=8).map(lambda more: ["user", "user", "agent", *more])


def read(sources):
    story = Story()
    for source in sources:
        story.event(f"{source}_message", source=source)
    story.read("rest")
    return story, [each.id for each in story.logs["main"] if each.source == "user"]


def searched(story, ids, **fields):
    story.span(facts.View, **{"how": "search", "source": "user", "complete": True, "ids": ids, "digests": ids} | fields)
    return codes(judge(story.finish()))


@given(SOURCES, st.booleans(), st.data())
def test_a_search_has_exactly_the_events_that_its_filter_selects(sources, newest_first, data):
    changes = {
        "none": lambda ids, other: ids,
        "drop": lambda ids, other: ids[:-1],
        "repeat": lambda ids, other: [*ids, ids[0]],
        "reverse": lambda ids, other: ids[::-1],
        "add": lambda ids, other: [*ids, other],
    }
    (story, ids), change = read(sources), data.draw(st.sampled_from(list(changes)))
    answer = changes[change](ids[::-1] if newest_first else ids, story.logs["main"][2].id)
    assert searched(story, answer, newest_first=newest_first) == ["views-differ"] * (change != "none")


@given(SOURCES, st.integers(1, 3))
def test_a_first_page_alone_is_enough_if_it_keeps_to_its_size(sources, size):
    story, ids = read(sources)
    assert searched(story, ids[:2], complete=False, page_size=size, longest_page=2) == ["page-too-long"] * (size < 2)


@given(SOURCES, st.integers(-2, 3))
def test_a_count_may_include_what_came_meanwhile_and_no_more(sources, more):
    story, ids = read(sources)
    story.span(facts.View, how="count", source="user", count=len(ids) + more)
    story.event("user_message", source="user")
    assert codes(judge(story.finish())) == ["miscounted"] * (more not in (0, 1))


@given(st.lists(st.integers(0, 2), unique=True, min_size=1))
def test_a_fork_has_all_of_its_source_in_order(copied):
    story, _ = read(["user", "agent", "user"])
    story.add(facts.Conversation, name="fork", forked_from="main")
    story.call("fork")
    for position in copied:
        story.event("user_message", conversation="fork", id=story.logs["main"][position].id)
    assert codes(judge(story.finish())) == ["fork-differs"] * (copied != [0, 1, 2])


def test_a_search_for_words_also_finds_those_in_a_messages_reasoning():
    for counted, expected in ((1, []), (0, ["miscounted"])):
        story = Story()
        story.event("agent_message", text="Hello.", aside="The user greets me.")
        story.read("rest")
        story.span(facts.View, how="count", containing="GREETS", count=counted)
        assert codes(judge(story.finish())) == expected


@given(st.permutations(range(3)), st.sampled_from(["", "_DESC"]), st.sampled_from(["order", "timestamp"]))
def test_any_other_search_is_in_the_order_that_was_asked_for(order, direction, told_by):
    items = [{"id": f"i{n}", "command_id": "c", "order": n} for n in order]
    if told_by == "timestamp":
        items = [{"id": f"i{n}", "timestamp": f"2026-01-01T00:00:00{'.5' * bool(n)}{n * '1'}Z"} for n in order]
    story = Story()
    story.history.add(read_listing(f"GET /api/x/search?sort_order=TIMESTAMP{direction}", json.dumps({"items": items})))
    assert codes(judge(story.finish())) == ["out-of-order"] * (order != sorted(order, reverse=bool(direction)))


def test_any_other_search_keeps_to_its_filter_and_its_page_size():
    items = json.dumps({"items": [{"id": "a", "kind": "Output"}, {"id": "b", "kind": "Command"}]})
    for query, wanted in (("limit=2", []), ("limit=1", ["page-too-long"]), ("kind__eq=Output", ["views-differ"])):
        story = Story()
        story.history.add(read_listing(f"GET /api/x/search?{query}", items))
        assert codes(judge(story.finish())) == wanted
