"""What commit 9e5c0d5 wrote still opens, and means the same.

`format-2.tar.xz` holds some of its runs, after `blank.py`, and its manifests and its known list.
"""

import json
import subprocess

import msgspec
import pytest

from lab.history.store import Store
from lab.runner.judging import judge_run, stored_result
from lab.verdicts.contracts import Contract, read_data
from lab.verdicts.exceptions import KnownList
from lab.verdicts.signatures import covers
from tests.released.test_format_1 import has_fields_of
from tests.support import ROOT, faultlab, faultlab_json, parse

PROMOTED = {"effect-after-pause", "finished-by-limit", "hidden", "leaked", "silently-wrong"}
PROMOTED |= {"streamed-before-use", "truncated-answer"}
"""Corrections: the advisories that do harm, and now fail as known."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-2")
    subprocess.run(["tar", "--no-same-owner", "-xf", ROOT / "tests/released/format-2.tar.xz"], cwd=folder, check=True)
    return folder


def test_every_stored_run_keeps_its_violations_and_exits_as_it_did(folder):
    runs, promoted = Store(folder / "store").runs(), set()
    assert len(runs) > 10
    for run in runs:
        then, now = stored_result(run), judge_run(run)
        assert has_fields_of(msgspec.json.decode(msgspec.json.encode(now)), json.loads(run.result.read_text()))
        assert (now.reasons, now.fails(strict=False)) == ([], False), then.scenario
        assert parse(run.schedule.read_text()).steps
        for old in then.violations:
            kept = {each.advisory for each in now.violations if covers(old.signature, each.signature)}
            assert kept == {old.advisory} or (old.advisory and kept == {False}), old
            promoted |= {old.code} if kept != {old.advisory} else set()
    assert promoted == PROMOTED


def test_its_known_list_excuses_all_that_it_did_and_its_manifests_are_read(folder):
    known = KnownList("old.yaml", (folder / "policy/exceptions.yaml").read_text())
    for run in Store(folder / "store").runs():
        if stored_result(run).adapter == "openhands":
            assert judge_run(run, known).defects >= stored_result(run).defects
    assert len([read_data(file, Contract) for file in (folder / "policy/contracts").iterdir()]) == 40


def test_the_store_is_checked_reported_and_queried(folder):
    store = ("--store", folder / "store")
    code, document = faultlab_json("check", *store)
    assert (code, len(document["guarantees"])) == (0, 12)
    assert faultlab("report", *store).returncode == 0
    query = "SELECT count(*) AS n FROM effects JOIN runs USING (run) WHERE scenario = 'crash/approved-action'"
    assert faultlab_json("sql", query, *store)[1] == [{"n": 2}]
