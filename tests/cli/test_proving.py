"""`controls` and `track-record`. `make controls` and `make track-record` run all of them."""

import re
import subprocess

import pytest

from lab import plugins
from lab.agents.openhands.patches import PATCHES, patched
from lab.agents.openhands.target import has
from lab.agents.planting import controls
from lab.agents.registry import SHIPPED_ADAPTERS, adapter
from lab.errors import Blocked
from lab.schedule.catalog import shipped
from lab.verdicts.contracts import contracts
from tests.agent_file.test_controls import PLANTED
from tests.support import ROOT, faultlab

OF_AGENT_FILES = {*PLANTED, "EVENT-RULES-001"} - {"PROMPT-MEMORY-001"}  # the slow tests play theirs
DECLARED = {control.name: (contract, control) for contract in contracts().values() for control in contract.controls}


def test_every_contract_has_a_control():
    assert {each.id for each in contracts().values() if not each.controls} == OF_AGENT_FILES


def test_ci_plays_a_control_of_every_contract():
    assert "\nmake quick-controls\n" in (ROOT / ".ci/run").read_text()
    commands = subprocess.check_output(["make", "--dry-run", "quick-controls", "ARGS="], cwd=ROOT, text=True)
    [names] = re.findall(r"faultlab controls (.*)", commands)
    assert {DECLARED[name][0].id for name in names.split()} == set(contracts()) - OF_AGENT_FILES


@pytest.mark.parametrize("name", SHIPPED_ADAPTERS[1:])
def test_another_adapter_can_plant_just_the_controls_that_name_it(name):
    with plugins.using(plugins.Plugins(name)):
        assert set(controls()) == set(getattr(adapter(), "tampers", ()))
        for contract, control in controls().values():
            assert control.scenario in shipped() and contract.codes[control.code].level == "required"


def test_the_docs_list_every_control():
    page = (ROOT / "docs/track-record.md").read_text()
    rows = set(re.findall(r"^\| ([A-Z-]+001) \| `(.*?)` \| `(.*?)` \| (.*?) \|$", page, re.MULTILINE))
    assert rows == {(contract.id, each.name, each.scenario, each.code) for contract, each in DECLARED.values()}


@pytest.mark.parametrize("name", PATCHES)
def test_every_patch_applies_to_the_default_target(target, name):
    assert has(target, PATCHES[name].file, PATCHES[name].needs)


def test_a_patch_that_does_not_apply_blocks(target, tmp_path):
    elsewhere = type(target)(label="empty", release=None, python=target.python, code=str(tmp_path), packages={})
    with pytest.raises(Blocked, match="does not apply"):
        patched(elsewhere, "run-tool-twice", tmp_path / "overlay")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["controls", "run-tool-twise"], "did you mean 'run-tool-twice'"),
        (["track-record", "F99"], "unknown past bug"),
        (["controls", "TURN-END-001", "--target", "1.58.2"], "'openhands' has no control for 'TURN-END-001'"),
        (["controls", "run-tool-twice", "--adapter", "codex"], "'codex' has no control for"),
    ],
)
def test_an_unknown_name_is_refused(tmp_path, arguments, said):
    done = faultlab(*arguments, cwd=tmp_path)
    assert (done.returncode, said in done.stderr, list(tmp_path.iterdir())) == (2, True, [])
