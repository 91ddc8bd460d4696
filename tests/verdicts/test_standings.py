"""How the twelve guarantees stand, and what each code of a manifest serves."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from lab.history.capabilities import FEATURES
from lab.oracles.shared import machine
from lab.oracles.shared.situations import SITUATIONS
from lab.schedule.catalog import AGENTS, SHIPPED
from lab.verdicts.contracts import contracts, guarantee_of
from lab.verdicts.exceptions import known_defects
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.signatures import circumstances_of, kind_of
from lab.verdicts.standings import standings
from tests.support import ROOT, result

PROJECT_CHECKS = {"API-AUTH", "API-COMPAT", "API-ROUTES", "EXPECT", "LAYERS", "MODEL", "SDK-ALONE"}


def exercised(*situations, **fields):
    run = result(passed=["EFFECT-ONCE-001"], **fields)
    return replace(run, contracts=(replace(run.contracts[0], exercised={"duplicated": situations}),))


RUNS = {
    "plain": exercised("effect", id="plain"),
    "crashed": exercised("effect", "crash-in-tool", id="crashed"),
    "blocked": exercised("effect", "crash-in-tool", id="blocked", blocked=["a barrier was never reached"]),
    "known": result("EFFECT-ONCE-001/duplicated", id="known", known=True),
    "new": result("EFFECT-ONCE-001/duplicated", id="new"),
}


@given(st.sets(st.sampled_from(list(RUNS))), st.booleans())
def test_a_guarantee_holds_only_if_a_fault_tested_it_and_all_that_tests_it_was_played(names, interrupted):
    found = standings([RUNS[name] for name in sorted(names)], ["interrupted"] * interrupted)
    assert [each.id for each in found] == list(GUARANTEES) and len(found) == 12
    if breaking := names & {"known", "new"}:
        assert (found[0].state, found[0].known, set(found[0].runs)) == ("broken", "new" not in names, breaking)
    else:
        held = "crashed" in names and "blocked" not in names and not interrupted
        assert found[0].state == ("held" if held else "not-tested")
    assert {each.state for each in found[1:]} == {"not-tested"}


def test_each_code_serves_a_guarantee_or_is_a_check_of_the_project():
    served = {(name, guarantee_of(name, code)) for name, each in contracts().items() for code in each.codes}
    assert {name.removesuffix("-001") for name, guarantee in served if guarantee is None} == PROJECT_CHECKS
    assert {guarantee for _, guarantee in served} == {*GUARANTEES, None}


def test_every_situation_is_used_and_none_has_the_name_of_a_feature():
    named = {name for each in contracts().values() for name in each.when}
    named |= {
        n for each in contracts().values() for code in each.codes.values() for n in (*code.needs, *(code.when or ()))
    }
    assert set(SITUATIONS) == named - set(FEATURES)


def test_the_docs_list_the_guarantees():
    page = (ROOT / "docs/guarantees.md").read_text()
    assert [name for name, each in GUARANTEES.items() if f"| `{name}` | {each.title} |" not in page] == []


def test_each_shipped_entry_says_whether_it_was_promised_and_names_real_circumstances():
    for defect in (each for data in (SHIPPED, *AGENTS.iterdir()) for each in known_defects(data)):
        assert defect.promised is not None, defect.id
        for signed in (*defect.signatures, *defect.also):
            names = {each.partition("=")[0] for each in circumstances_of(signed)}
            assert names <= {*contracts()[kind_of(signed)[0]].circumstances, *machine.CIRCUMSTANCES}, signed
            assert not contracts()[kind_of(signed)[0]].is_advisory(signed), signed
