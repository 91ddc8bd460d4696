from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import durability
from lab.oracles.isolation import fencing
from tests.support import Story, codes


def shared(remaining_s=-1.0):
    story = Story()
    story.call("create")
    story.send("go")
    story.add(facts.Ownership, server="server", remaining_s=remaining_s)
    story.add(facts.ServerLife, server="b")
    return story


def taken_over():
    story = shared()
    story.add(facts.Ownership, server="b", remaining_s=45.0)
    story.read("disk")
    return story


@given(st.integers(-5, 45))
def test_a_lease_changes_hands_only_once_it_has_run_out(remaining_s):
    story = shared(remaining_s)
    story.add(facts.Ownership, server="b", remaining_s=45.0)  # two seconds later
    assert codes(fencing.judge(story.history)) == ["lease-stolen"] * (remaining_s > 2)


@given(st.booleans())
def test_a_second_server_refuses_what_the_first_is_running(accepts):
    story = shared(45.0)
    story.add(facts.Request)
    story.call("send", server="b", **({} if accepts else {"outcome": "fail", "status": 404}))
    assert codes(fencing.judge(story.history)) == ["two-owners"] * accepts


@given(st.booleans(), st.booleans())
def test_a_conversation_is_hidden_only_if_no_owner_lives_and_nobody_deleted_it(owner_lives, deleted):
    story = shared(45.0)
    if deleted:
        story.call("delete")
    if not owner_lives:
        story.end(story.history.servers[0])
    story.call("history", server="b", outcome="fail", status=404)
    assert [each.code for each in fencing.judge(story.history).violations] == ["hidden"] * (
        not owner_lives and not deleted
    )


@given(st.sampled_from(["server", "b"]), st.booleans())
def test_only_a_command_that_the_deposed_owner_began_afterwards_is_its_fault(server, began_before):
    story = taken_over()
    effect = story.effect(server=server)
    census = story.add(facts.Census, occasion="effect", server=server, call=effect.seq)
    started_t = 3.0 if began_before else effect.t
    story.history.add(facts.Process(seq=census.seq, pid=7, role="command", call_id="c1", started_t=started_t))
    assert codes(fencing.judge(story.history)) == ["deposed-effect"] * (server == "server" and not began_before)


@given(st.sampled_from(["server", "b"]))
def test_only_the_new_owner_may_store_and_delete(server):
    story = taken_over()
    socket = story.socket(own=True, server=server, transport="legacy")
    story.frame(socket, "durable", story.event("agent_message"))
    story.read("disk")
    story.call("delete", server=server)
    story.read("disk", [], complete=False)
    assert codes(fencing.judge(story.history)) == ["deposed-delete", "deposed-write"] * (server == "server")


def test_a_deposed_owners_stale_read_is_an_advisory_and_no_loss():
    story = taken_over()
    story.send("more", server="b")
    story.read("rest", server="b")
    story.read("rest", story.logs["main"][:1], server="server")
    story.read("disk")
    assert (codes(fencing.judge(story.history)), codes(durability.judge(story.history))) == (["stale-read"], [])


@given(st.integers(-30, 44), st.booleans(), st.booleans())
def test_a_live_owner_that_is_free_to_renew_keeps_its_lease(remaining_s, frozen, renews):
    story = Story()
    story.history.servers[0].lease_s, story.history.servers[0].renews = 45.0, renews
    story.call("create")
    story.idle(100)
    if frozen:
        story.span(facts.Fault, kind="freeze", subject="server")
    story.add(facts.Ownership, server="server", remaining_s=remaining_s)
    judgement = fencing.judge(story.history)
    assert judgement.exercised == (renews and not frozen)
    assert [each.code for each in judgement.violations] == ["lease-lapsed"] * (judgement.exercised and remaining_s <= 0)
