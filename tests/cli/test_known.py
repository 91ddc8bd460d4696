"""A project's own list of known defects."""

import json
import shutil
from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.history.store import Store
from lab.runner.judging import stored_result
from lab.schedule.catalog import SHIPPED
from lab.verdicts.exceptions import KnownList, known_defects, parse_list
from tests.support import faultlab, faultlab_json

GONE = """# Ours.
- id: OLD-1
  signatures: [EFFECT-ONCE-001/duplicated/after=nothing]
  scenario: delivery/one-turn

# Still open.
- id: K1
  signatures: [ACTION-RESULT-001/result-without-call/after=kill]  # any such
"""


@pytest.fixture
def project(released, tmp_path):
    for run in Store(released / "store").runs():
        result = stored_result(run)
        if result.scenario in ("crash/approved-action", "delivery/one-turn") and not result.control:
            shutil.copytree(run.path, tmp_path / ".faultlab/runs" / run.id)
    return tmp_path


def check_all(project, *options):
    runs = Store(project / ".faultlab").runs()
    return [faultlab_json("check", run.id, *options, cwd=project) for run in runs]


def test_it_adds_what_is_new_drops_what_is_fixed_and_keeps_the_comments(project):
    (file := project / "ours.yaml").write_text(GONE)
    before = check_all(project, "--known", file)
    assert sorted((code, document["fixed"]) for code, document in before) == [(0, ["OLD-1"]), (1, [])]
    assert (faultlab("known", file, "--dry-run", cwd=project).returncode, file.read_text()) == (0, GONE)
    document = faultlab_json("known", file, cwd=project)[1]
    assert ([each["id"] for each in document["added"]], document["fixed"]) == (["K2"], ["OLD-1"])
    assert all(comment in file.read_text() for comment in ("# Ours.", "# Still open.", "# any such"))
    assert [(code, document["fixed"]) for code, document in check_all(project, "--known", file)] == [(0, [])] * 2
    written = file.read_text()
    assert (faultlab_json("known", file, cwd=project)[1]["added"], file.read_text()) == ([], written)


def test_a_first_list_starts_from_the_shipped_one(project):
    assert faultlab("known", cwd=project).returncode == 0
    assert list(parse_list((project / "faultlab-known.yaml").read_text(), "f")) == known_defects(SHIPPED)


@pytest.mark.parametrize("text", ["[]", json.dumps(yaml.safe_load(GONE))])
def test_a_list_in_another_layout_is_updated_too(project, text):
    (file := project / "ours.yaml").write_text(text)
    assert faultlab("known", "--known", file, cwd=project).returncode == 0
    assert [code for code, _ in check_all(project, "--known", file)] == [0, 0]


def test_a_run_keeps_the_list_that_it_was_made_with(runner, play, monkeypatch):
    monkeypatch.setattr(runner, "options", replace(runner.options, known=KnownList("none.yaml", "[]")))
    done = faultlab("check", play("crash/approved-action").folder.path)
    assert (done.returncode, "faultlab run crash/approved-action --known none.yaml" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id: K1", "f:1: known defects are a list"),
        ("- {id: K1}", "has an `id` and `signatures`"),
        ("- {id: K1, signature: []}", "did you mean 'signatures'"),
        ("- {id: K1, signatures: [EFFECT-ONCE-001]}", "unknown code of EFFECT-ONCE-001"),
        ("- {id: K1, signatures: [EFECT-ONCE-001/duplicated]}", "did you mean 'EFFECT-ONCE-001'"),
        ("- {id: K1, signatures: [EFFECT-ONCE-001/duplicated/kill]}", "name=value"),
        ("- {id: K1, signatures: [EFFECT-ONCE-001/duplicated], releases: 1.58}", "takes a range"),
        ("- {id: K1, also: [EXPECT-001/unmet]}\n" * 2, "two known defects have the id 'K1'"),
    ],
)
def test_a_mistake_in_a_list_is_named(text, said):
    with pytest.raises(InputError, match=said):
        parse_list(text, "f")


@given(st.integers(0, len(GONE)), st.text(max_size=3))
def test_no_slip_in_a_list_gives_a_traceback(place, typed):
    try:
        assert all(each.id for each in parse_list(GONE[:place] + typed + GONE[place + 1 :], "f"))
    except InputError as error:
        assert str(error).startswith("f:")
