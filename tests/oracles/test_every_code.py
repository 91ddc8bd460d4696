"""Every code of every manifest is raised by some test in this folder, and no other code is."""

import os
import subprocess
import sys

from lab.verdicts.contracts import contracts
from tests.support import ROOT


def test_the_codes_that_the_tests_trip_are_those_of_the_manifests(tmp_path):
    left_out = ("--ignore", __file__, "--ignore", "tests/oracles/linearizability")
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "tests.tripped", "--basetemp", tmp_path / "tests", *left_out]
    env = os.environ | {"TRIPPED": str(tmp_path / "tripped")}
    done = subprocess.run([*argv, "tests/oracles"], cwd=ROOT, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout
    declared = {f"{contract.id}/{code}" for contract in contracts().values() for code in contract.codes}
    assert set((tmp_path / "tripped").read_text().split()) == declared
