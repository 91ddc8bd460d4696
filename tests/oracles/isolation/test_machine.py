"""Leases and logs after a clock jump or a power loss."""

from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import durability
from lab.oracles.isolation import fencing
from lab.oracles.shared.machine import with_machine_faults
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import KnownDefect
from lab.verdicts.promises import Promise, Promises
from tests.support import Story, codes

JUMPS = st.integers(-100, 100).filter(bool)


def jump(story, server, seconds):
    story.span(facts.Fault, kind="clock", subject=server, seconds=seconds, conversation=None)


def lose_power(story):
    story.span(facts.Fault, kind="unsynced", subject="storage", conversation=None)
    story.restart()


def created():
    story = Story()
    story.history.servers[0].lease_s, story.history.servers[0].renews = 45.0, True
    story.call("create")
    return story


@given(JUMPS, st.sampled_from(["server", "b"]))
def test_a_lease_may_be_taken_once_it_has_run_out_by_the_takers_clock(seconds, whose):
    story = created()
    story.add(facts.ServerLife, server="b")
    story.add(facts.Ownership, server="server", remaining_s=45.0)
    jump(story, whose, seconds)
    story.add(facts.Ownership, server="b", remaining_s=45.0)  # three seconds later
    judgement = with_machine_faults(story.history, fencing.judge(story.history))
    assert codes(judgement) == ["lease-stolen"] * (whose == "server" or seconds < 42)
    assert all(each.circumstances == {"clock": "back" if seconds < 0 else "forward"} for each in judgement.violations)


@given(JUMPS, st.integers(-30, 44), st.sampled_from([10, 100]))
def test_an_owner_has_the_length_of_a_lease_to_renew_by_its_new_time(seconds, left_by_its_clock_s, since_s):
    story = created()
    story.idle(100)
    jump(story, "server", seconds)
    story.idle(since_s)
    story.add(facts.Ownership, server="server", remaining_s=left_by_its_clock_s + seconds)
    lapsed = since_s > 45 and left_by_its_clock_s <= 0
    assert [each.code for each in fencing.judge(story.history).violations] == ["lease-lapsed"] * lapsed


@given(st.sampled_from([-100, 100]), st.sampled_from([0, 60]))
def test_a_dead_owners_lease_is_unexpired_by_its_successors_clock(seconds, later_s):
    story = created()
    story.restart()
    jump(story, "server", seconds)
    story.idle(later_s)
    story.call("history", outcome="fail", status=404)
    [hidden] = fencing.judge(story.history).violations
    assert hidden.circumstances.get("lease") == ("unexpired" if seconds < 0 else None)


@given(st.booleans())
def test_a_conversation_that_a_power_loss_took_is_lost_and_one_that_is_on_disk_is_hidden(on_disk):
    story = created()
    story.send("go")
    lose_power(story)
    story.read("disk", complete=on_disk)
    story.call("history", outcome="fail", status=404)
    judged = [with_machine_faults(story.history, each.judge(story.history)) for each in (durability, fencing)]
    found = [each for judgement in judged for each in judgement.violations]
    assert [(e.code, e.circumstances["power"]) for e in found] == [
        ("hidden" if on_disk else "acknowledged-lost", "lost")
    ]


@given(st.sampled_from(["disk", "rest"]), st.booleans())
def test_a_power_loss_may_take_what_only_the_lab_had_seen(via, power_is_lost):
    story = created()
    story.send("go")
    story.event("agent_message")
    story.read(via)
    lose_power(story) if power_is_lost else story.restart()
    story.logs["main"].pop()
    assert codes(durability.judge(story.finish())) == ["lost"] * (via == "rest" or not power_is_lost)


@given(st.sets(st.sampled_from(["power-loss", "clock"])))
def test_a_promise_covers_only_the_faults_that_it_names(despite):
    contract = contracts()["LOG-DURABLE-001"]
    promises = Promises({contract.id: Promise("somewhere", despite=tuple(despite))})
    for circumstance, step in ("power=lost", "power-loss"), ("clock=back", "clock"):
        assert promises.covers(contract, f"{contract.id}/lost/{circumstance}") == (step in despite)
        assert not Promises().covers(contract, f"{contract.id}/lost/{circumstance}")
    assert promises.covers(contract, f"{contract.id}/lost/after=kill")


def test_what_is_known_of_a_kill_does_not_excuse_a_power_loss():
    killed = "LOG-DURABLE-001/lost/after=kill"
    assert not KnownDefect(id="K", signatures=(killed,)).excuses(f"{killed},power=lost")
    assert KnownDefect(id="K", signatures=(f"{killed},power=lost",)).excuses(f"{killed},power=lost,via=rest")
