"""What commit 2b3276a wrote and printed still opens, and means the same.

`format-1.tar.xz` holds its outputs, after `blank.py`: a store with the shipped scenarios and some controls, a store
with a campaign, a policy folder, a gate with an attestation, `list --json`, `schema`, the tables and the public Python
names.
"""

import json
import shutil

import msgspec
import pytest

import faultlab as api
from lab.history.store import Store
from lab.runner.judging import judge_run, stored_result
from lab.schedule.catalog import shipped
from lab.verdicts.exceptions import KnownList
from lab.verdicts.signatures import covers, kind_of
from tests.support import faultlab, faultlab_json, parse

ADDED = {
    ("RUN-SUCCEEDS-001", "run-failed"): "a run that failed with nothing broken was not judged",
    ("ISOLATION-001", "health-stalled"): "a stall of the health route after a 500 was not judged",
}
"""Corrections: the required codes that released runs now show as well, and why they did not."""

PROMOTED = {"effect-after-pause", "legacy-attempts-joined", "streamed-before-use", "truncated-answer"}
"""Corrections: the advisories that do harm, and now fail as known."""

DEMOTED = {"isolation/provider-error": "one attempt more under retry-too-often"}
"""Corrections: the scenarios in which a violation harmed nobody, and is now an advisory."""


def read(file):
    return json.loads(file.read_text())


def has_fields_of(new, old):
    """Whether JSON has every field that it had, with a value of the same type."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and has_fields_of(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and (not (old and new) or has_fields_of(new[0], old[0]))
    return old is None or new is None or type(new) is type(old)


def test_every_stored_run_keeps_its_verdicts_but_for_the_corrections(released):
    runs, added, demoted = Store(released / "store").runs(), set(), set()
    assert len(runs) > 110
    for run in runs:
        then, now = stored_result(run), judge_run(run)
        name = (then.scenario, then.control)
        assert has_fields_of(msgspec.json.decode(msgspec.json.encode(now)), read(run.result)), name
        assert (now.fingerprint, now.reasons) == (then.fingerprint, then.reasons), name
        assert {each.id for each in now.contracts} >= {each.id for each in then.contracts}, name
        for old in then.violations:
            kept = {(each.known, each.advisory) for each in now.violations if covers(old.signature, each.signature)}
            if old.advisory and old.code in PROMOTED:
                assert kept == {(not then.control, False)}, (name, old)
            elif (old.known, old.advisory) not in kept:
                assert kept == {(False, True)}, (name, old)
                demoted.add(then.scenario)
        more = [
            e
            for e in now.violations
            if not (e.advisory or any(covers(o.signature, e.signature) for o in then.violations))
        ]
        promoted = any(each.code in PROMOTED for each in then.violations)
        added |= {kind_of(each.signature) for each in more}
        assert then.control or not now.fails(strict=False), name
        assert now.verdict == then.verdict or more or promoted or then.scenario in demoted, name
    assert (added, demoted) == (set(ADDED), set(DEMOTED))


def test_the_released_list_of_known_defects_still_excuses_all_that_it_did(released):
    known = KnownList("old.yaml", (released / "policy/exceptions.yaml").read_text())
    for run in Store(released / "store").runs():
        if excused := stored_result(run).defects:
            assert {each.exception for each in judge_run(run, known).violations} >= excused


def test_every_stored_schedule_still_parses_and_is_still_shipped(released):
    for run in Store(released / "store").runs():
        assert parse(run.schedule.read_text()).steps
        assert stored_result(run).scenario in shipped()


def test_the_store_is_checked_shown_and_queried(released, tmp_path):
    store = tmp_path / "store"
    for run in Store(released / "store").runs():
        if stored_result(run).scenario == "crash/approved-action":
            shutil.copytree(run.path, store / "runs" / run.id)
    code, document = faultlab_json("check", "--store", store)
    assert (code, has_fields_of(document, read(released / "outcome.json"))) == (0, True)
    assert "EFFECT deploy happens again" in faultlab("show", "--store", store).stdout
    assert faultlab("report", "--store", store).returncode == 0
    assert faultlab_json("sql", "SELECT count(*) AS n FROM effects", "--store", store)[1] == [{"n": 2}]
    query = "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'main'"
    columns = faultlab_json("sql", query, "--store", store)[1]
    assert [each for each in read(released / "columns.json") if each not in columns] == []


@pytest.mark.server
def test_the_campaign_is_resumed_and_its_open_finding_is_remembered(released, tmp_path):
    store, then = shutil.copytree(released / "campaign", tmp_path / "store"), read(released / "campaign.json")
    now = faultlab_json("campaign", "--resume", "--no-shrink", "--store", store)[1]
    assert (now["roster"], now["verdict"], now["blocked"]) == (then["roster"], then["verdict"], [])
    assert has_fields_of(now, then)
    [finding] = [each for each in then["findings"] if each["signature"].startswith("EFFECT-ONCE-001")]
    assert faultlab("promote", finding["name"], "--store", store, cwd=tmp_path).returncode == 0
    assert faultlab_json("sql", "SELECT count(*) AS n FROM campaigns", "--store", store)[1] == [{"n": 1}]


@pytest.mark.server
def test_the_attestation_verifies_under_its_bundle(released):
    code, document = faultlab_json("verify", "evidence", "--owner", "owner.pub", "--signer", "runner.pub", cwd=released)
    assert (code, [each["exceptions"] for each in document["entries"]]) == (0, [["D15"], []])
    assert has_fields_of(document, read(released / "verify.json"))


@pytest.mark.server
def test_the_policy_folder_builds_a_bundle_that_is_no_weaker(released, tmp_path):
    gate = ("--gate", shutil.copytree(released / "faultlab-gate", tmp_path / "gate"))
    roster = ("--roster", "policy/campaigns/small.yaml")
    digest = faultlab_json("bundle", "build", "policy", *roster, *gate, cwd=released)[1]["bundle"]
    found = faultlab_json("bundle", "diff", "active", digest, "--owner", "owner.pub", *gate, cwd=released)[1]
    assert {each["kind"] for each in found["weakenings"]} <= {"verifier-changed", "dependencies-changed"}


def test_list_keeps_its_fields_names_and_codes(released):
    then, now = read(released / "list.json"), faultlab_json("list")[1]
    assert has_fields_of(now["scenarios"], then["scenarios"])
    for section in ("contracts", "exceptions"):
        listed = {each["id"]: each for each in now[section]}
        changed = {each["id"] for each in then[section] if not has_fields_of(listed.get(each["id"]), each)}
        assert not changed


def keys_of(schema, path=()):
    """Every key and every choice that a schema allows, with the way to it."""
    if isinstance(schema, list):
        return {key for each in schema for key in keys_of(each, path)}
    if not isinstance(schema, dict):
        return set()
    own = {(*path, str(each)) for each in schema.get("enum", ())} | {path}
    return own | {key for name, each in schema.items() for key in keys_of(each, (*path, name))}


def test_the_schema_allows_every_key_that_it_did(released):
    assert keys_of(read(released / "schema.json")) - keys_of(faultlab_json("schema")[1]) == set()


def test_the_public_python_names_keep_their_members(released):
    for name, members in read(released / "python.json").items():
        assert name in api.__all__
        assert set(members) <= set(dir(getattr(api, name))), name
