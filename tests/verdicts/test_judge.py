from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from lab.history import facts
from lab.report.junit import junit_xml
from lab.schedule.catalog import SHIPPED
from lab.verdicts.contracts import shipped_oracles
from lab.verdicts.exceptions import known_defects, stale
from lab.verdicts.judge import judge_contracts, unproven
from lab.verdicts.outcome import outcome_of
from lab.verdicts.unjudged import oddities
from tests.support import Story, result
from tests.verdicts.prefixes import new_in_prefixes


@pytest.fixture(scope="module")
def known(play):
    return play("crash/approved-action")


def test_an_oracle_that_raises_blocks_its_contract(monkeypatch):
    monkeypatch.setitem(shipped_oracles(), "replay", lambda history: 1 / 0)
    [judged], _ = judge_contracts(Story().history, exercises=(), known=())
    assert (judged.id, judged.verdict) == ("WS-REPLAY-001", "blocked")


def test_an_exception_holds_only_for_its_releases(known):
    for release, excused in (("1.58.2", True), ("1.1.0", False)):
        results, _ = judge_contracts(known.history, exercises=(), known=known_defects(SHIPPED, release))
        assert {each.known for each in results if each.verdict == "fail"} == {excused}


def test_a_control_is_never_excused(play):
    played = play("crash/approved-action", control="omit-replayed-event")
    assert played.signatures
    assert not any(each.known for each in played.violations)
    assert "found nothing to tamper with" in played.blocked


def test_exit_codes(known):
    run, blocked = known.result, replace(known.result, blocked=("why",))
    assert outcome_of([run], strict=False).exit_code == 0
    assert outcome_of([run, blocked], strict=False).exit_code == 3
    assert outcome_of([run, blocked], strict=True).exit_code == 1
    assert outcome_of([], strict=False).exit_code == 3


def test_an_exception_is_stale_when_its_reproducer_ran_and_came_out_clear(known):
    clear = replace(known.result, contracts=())
    assert stale([clear], SHIPPED) == ["D2"]
    assert stale([known.result, clear], SHIPPED) == stale([replace(clear, blocked=("why",))], SHIPPED) == []


def test_junit_keeps_text_as_text(known):
    run = replace(known.result, blocked=("</error>\x1b[2J\ud800",))
    for strict, counts in ((False, ("0", "2")), (True, ("2", "0"))):
        root = ElementTree.fromstring(junit_xml(outcome_of([run], strict=strict), strict=strict))
        assert (root.get("failures"), root.get("skipped")) == counts
        assert root.find(".//error").text == "</error>\\x1b[2J\\ud800"


@pytest.mark.parametrize("deleted", [False, True])
def test_a_fork_that_was_refused_blocks_the_run_unless_its_source_was_gone(deleted):
    story = Story()
    story.call("create")
    if deleted:
        story.call("delete")
    story.add(facts.Conversation, name="copy", forked_from="main")
    story.call("fork", outcome="fail", status=404)
    story.call("run", conversation="copy", outcome="fail", status=404)
    assert bool(unproven(story.history, result(passed=["MODEL-001"]).contracts)) == (not deleted)


def test_a_settle_that_gave_up_is_said():
    story = Story()
    wait = story.wait("settle", met=False, seen="it is still running")
    assert oddities(story.finish(), (), ()) == ["a `settle` gave up on 'main': it is still running"]
    assert oddities(story.history, {wait.seq}, ()) == []


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_known_defect_is_never_new_in_a_run_that_was_cut_short(known, interrupted):
    assert new_in_prefixes(known.folder, interrupted=interrupted) == {}


def test_a_doubled_effect_that_no_entry_could_cover_is_new_though_the_run_was_cut_short(known):
    results, _ = judge_contracts(known.history, exercises=(), known=(), cut_short=True)
    assert "duplicated" in {each.code for contract in results for each in contract.violations if each.is_new}
