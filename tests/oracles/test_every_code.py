"""Every code of every manifest is raised by some test in this folder, on each kind of agent that it is claimed for."""

import json
import os
import subprocess
import sys

import pytest

from lab.verdicts.contracts import contracts
from tests.oracles.kinds import KINDS
from tests.support import ROOT


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tripped")
    left_out = ("--ignore", __file__, "--ignore", "tests/oracles/linearizability")
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "tests.tripped", "--basetemp", folder / "tests", *left_out]
    env = os.environ | {"TRIPPED": str(folder / "tripped")}
    done = subprocess.run([*argv, "tests/oracles"], cwd=ROOT, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "tripped").read_text())


def test_the_codes_that_the_tests_trip_are_those_of_the_manifests(found):
    assert set(found["codes"]) == {f"{each.id}/{code}" for each in contracts().values() for code in each.codes}


def test_the_manifests_name_every_circumstance(found):
    unnamed = {name: set(seen) - set(contracts()[name].circumstances) for name, seen in found["circumstances"].items()}
    assert {name: missing for name, missing in unnamed.items() if missing} == {}


@pytest.mark.parametrize("kind", KINDS)
def test_a_code_fires_on_each_kind_of_agent_that_it_is_claimed_for(found, kind):
    claimed, tripped = (set(found["kinds"][kind][key]) for key in ("claimed", "tripped"))
    assert len(claimed) > (20 if kind == "bare" else 30)
    assert claimed - tripped == set()


def test_limits_hooks_and_mcp_are_judged_without_actors(found):
    wanted = {
        f"{name}/{code}"
        for name in ("LOOP-END-001", "HOOK-001", "MCP-TOOLS-001")
        for code, declared in contracts()[name].codes.items()
        if "actors" not in declared.needs
    }
    assert len(wanted) == 10
    assert wanted <= set(found["kinds"]["guarded"]["claimed"])
