"""Lists that must agree, checked in both directions."""

import re

from lab.agents.openhands.patches import PATCHES
from lab.agents.openhands.tampering import FRAME_TAMPERS
from lab.agents.planting import controls
from lab.conductor.steps import HANDLERS
from lab.explore.relations import RELATIONS
from lab.explore.sweep import FAULTS
from lab.history.database import columns
from lab.history.history import TABLES
from lab.history.summary import SUMMARY_TABLES
from lab.plugins import extended
from lab.schedule.catalog import SHIPPED, shipped
from lab.schedule.steps import Concurrently
from lab.schedule.verbs import VERBS
from lab.verdicts.contracts import contracts, shipped_oracles
from lab.verdicts.exceptions import known_defects
from lab.verdicts.proofs import past_bugs
from peers.provider.quirks import QUIRKS
from tests.support import ROOT


def first_column(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return {
        name for row in re.findall(r"^\| (.*?) \|", section, re.MULTILINE) for name in re.findall(r"`([\w-]+)", row)
    }


def test_contracts_and_oracles_pair_up():
    assert sorted(each.oracle for each in contracts().values()) == sorted(shipped_oracles())


def test_every_control_is_declared_with_a_real_scenario_and_code():
    assert {*controls(), *(each.control for each in RELATIONS.values())} == {*FRAME_TAMPERS, *PATCHES}
    for contract, control in controls().values():
        assert control.scenario in shipped()
        assert contract.codes[control.code].level == "required"


def test_every_exception_names_a_real_scenario_and_code():
    for defect in known_defects(SHIPPED):
        assert defect.scenario in shipped()
        for signature in (*defect.signatures, *defect.also):
            contract, code, *_ = signature.split("/")
            assert code in contracts()[contract].codes


def test_the_track_record_is_in_the_docs_and_names_real_scenarios_and_codes():
    page = (ROOT / "docs/track-record.md").read_text()
    assert set(re.findall(r"^\| (F\d+) \|", page, re.MULTILINE)) == set(past_bugs(SHIPPED))
    for bug in past_bugs(SHIPPED).values():
        assert bug.scenario in shipped()
        assert contracts()[bug.contract].codes[bug.code].level == "required"
        assert re.search(
            rf"^\| {bug.id} .*`{bug.scenario}`.*{bug.contract}.*\| {bug.bad} \| {bug.good} ", page, re.MULTILINE
        )


def test_every_verb_has_a_handler():
    assert {verb.step for verb in VERBS.values()} == {*HANDLERS, *extended("HANDLERS"), Concurrently}


def test_the_docs_list_every_verb_contract_table_and_known_defect():
    assert first_column("schedules.md", "Steps") == set(VERBS)
    assert set(re.findall(r"^\*\*([\w-]+)\.\*\*", (ROOT / "docs/contracts.md").read_text(), re.MULTILINE)) == set(
        contracts()
    )
    assert first_column("openhands.md", "Known defects") >= {each.id for each in known_defects(SHIPPED)}
    assert first_column("providers.md", "Quirks") == set(QUIRKS)
    assert first_column("exploring.md", "Relations") == set(RELATIONS)
    assert first_column("exploring.md", "Sweep") == set(FAULTS)
    assert first_column("history.md", "Tables") == {*TABLES, *SUMMARY_TABLES}


def test_the_docs_name_every_column():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)$", (ROOT / "docs/history.md").read_text(), re.MULTILINE))
    for table in (*TABLES, *SUMMARY_TABLES):
        undocumented = (
            set(columns(table)) - {"run", "seq", "t", "end_seq", "end_t"} - set(re.findall(r"`(\w+)`", rows[table]))
        )
        assert not undocumented, table
