import pytest

from lab.history import facts
from lab.oracles.history.linear import judge
from tests.support import Story, codes


def served(story, *pages, server="server"):
    calls = [story.call("history", server=server) for _ in pages]
    ids = [event.id for page in pages for event in page]
    ends = [sum(map(len, pages[: n + 1])) for n in range(len(pages))]
    where = {"conversation": "main", "via": "rest", "server": server, "end_seq": story.seq}
    story.history.add(facts.Read(seq=calls[0].seq, ids=ids, pages=[e.seq for e in calls], page_ends=ends, **where))


def two_messages():
    story = Story()
    story.send("one")
    story.event("agent_message", "one")
    story.event("user_message", "a nudge that the server wrote itself")
    story.send("two", "queue")
    return story, story.logs["main"]


def test_pages_of_the_whole_log_pass_whatever_else_it_holds():
    story, log = two_messages()
    story.call("send", "never stored", outcome="unknown")
    served(story, log[:2], log[2:])
    assert codes(judge(story.history)) == []


def test_a_short_read_is_stale_if_the_message_turns_up_and_lost_if_not():
    story, log = two_messages()
    served(story, log[:2], log[2:3])
    assert codes(judge(story.history)) == ["lost"]
    served(story, log)
    assert codes(judge(story.history)) == ["stale-read"]


def test_a_message_whose_send_failed_is_invented():
    story, log = two_messages()
    story.history.calls[-1].outcome = "fail"
    served(story, log)
    assert codes(judge(story.history)) == ["invented"]


def test_a_deposed_owners_short_read_is_only_an_advisory():
    story = Story()
    story.add(facts.Ownership, server="server")
    story.send("one")
    story.add(facts.Ownership, server="b")
    story.send("two", server="b")
    served(story, story.logs["main"][:1])
    assert codes(judge(story.history)) == ["deposed-read"]


def test_reads_after_damage_or_a_delete_are_not_judged():
    for end in (lambda s: s.call("delete"), lambda s: s.add(facts.Fault, kind="damage", subject="e")):
        story, log = two_messages()
        served(story, log)
        end(story)
        served(story, [])
        assert codes(judge(story.history)) == []


@pytest.mark.parametrize(("log", "expected"), [("a b", []), ("a b b", ["doubled"]), ("b a", ["reordered"])])
def test_the_log_has_each_message_once_and_in_the_order_of_their_sends(log, expected):
    story = Story()
    for text in "ab":
        story.call("send", text)
    for text in log.split():
        story.event("user_message", text)
    story.read("rest", pages=[story.call("history").seq], page_ends=[len(story.logs["main"])])
    assert codes(judge(story.history)) == expected
