"""What `--against` takes for a difference, and what it leaves out."""

import json
import uuid
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.explore.against import evidence
from lab.explore.against.edits import edits_between
from lab.explore.against.evidence import RUNS, RUNS_IF_RACY, Evidence, Noise
from lab.explore.against.renaming import Renamer
from tests.agent_file.test_commands import KEYED, project
from tests.plugins.tiny import copy_of_tiny
from tests.support import faultlab, faultlab_json

NOW = 1_800_000_000
JSON = st.recursive(
    st.none() | st.integers(-5, 5) | st.text("ab1\n", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "x", "y"]), inner),
    max_leaves=8,
)


def renamed(strands, schedule=""):
    return Renamer({}, schedule=schedule, began=NOW).strands(strands)


def log(parents, kinds="AB"):
    ids = [str(uuid.uuid4()) for _ in parents]
    events = [{"kind": kinds[n % len(kinds)], "id": ids[n], "parent": ids[up]} for n, up in enumerate(parents)]
    return {("events", "main"): events}


@given(JSON, JSON)
def test_two_runs_have_edits_just_if_they_differ(first, second):
    edits = edits_between({("answers", "steps"): [first]}, {("answers", "steps"): [second]})
    assert bool(edits) == (first != second)


@given(st.lists(st.integers(0, 3), min_size=4, max_size=4), st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_fresh_ids_are_left_out_and_what_they_refer_to_is_not(first, second):
    assert bool(edits_between(renamed(log(first)), renamed(log(second)))) == (first != second)


def test_one_id_where_there_were_two_is_a_difference():
    one, two, three = (uuid.uuid4().hex for _ in range(3))
    runs = [renamed({("effects", "main"): [{"key": key} for key in keys]}) for keys in ((one, one), (two, three))]
    assert [(each.place, each.how) for each in edits_between(*runs)] == [("key", "changed")]


def test_one_more_event_renames_no_others():
    before, after = log([0, 0, 1]), log([0, 0, 1])
    after["events", "main"].insert(1, {"kind": "C", "id": str(uuid.uuid4())})
    assert [(each.place, each.how) for each in edits_between(renamed(before), renamed(after))] == [("[C]", "added")]


def test_an_id_that_the_schedule_spells_out_is_compared_as_it_is():
    given_id, other = str(uuid.uuid4()), str(uuid.uuid4())
    runs = [renamed({("effects", "main"): [each]}, schedule=given_id) for each in (given_id, other)]
    assert [json.loads(each.old) for each in edits_between(*runs)] == [given_id]


def test_the_time_of_the_run_is_left_out_and_other_large_numbers_are_not():
    def run(late, amount):
        said = {"at": NOW + late, "text": f"at {(NOW + late) * 1000}, 2027-01-15T08:00:0{late}", "amount": amount}
        return renamed({("effects", "main"): [said]})

    assert [each.place for each in edits_between(run(1, 2 * NOW), run(2, 3 * NOW))] == ["amount"]


@pytest.fixture
def weigh(monkeypatch):
    """Gives the evidence of runs that each printed some lines."""
    monkeypatch.setattr(evidence, "view_of", lambda run: {("answers", "steps"): [f"{run}\n"]})

    def weighed(before, after, noise=None):
        found = Evidence(noise or Noise())
        for side, runs in (("before", before), ("after", after)):
            for run in runs:
                found.add(side, run)
        return found

    return weighed


def test_only_what_varies_is_left_out(weigh):
    assert weigh(["pid 1", "pid 2"], ["pid 3", "pid 4"]).standing == []
    assert weigh(["a", "a"], ["b", "a"]).standing == []
    [line] = weigh(["pid 1\nok", "pid 2\nok"], ["pid 3\nbad", "pid 4\nbad"]).standing
    assert (line.old, line.new) == ('"ok"', '"bad"')
    assert weigh(["pid 1 ok", "pid 2 ok"], ["pid 3 bad", "pid 4 bad"]).standing
    assert weigh(["a", "b"], ["c", "c"]).standing


def test_a_change_that_a_later_run_does_not_show_is_refuted(monkeypatch):
    # The first two runs line up "Run" with "Run again". The third has nothing to line up with either.
    said = {"a": ["Run"], "b": ["Run again"], "c": []}
    monkeypatch.setattr(evidence, "view_of", lambda run: {("prompts", "main"): [{"text": e} for e in said[run]]})
    found = Evidence(Noise())
    found.add("before", "a"), found.add("after", "b")
    assert found.standing
    found.add("before", "c")
    assert found.standing == []


def test_a_schedule_that_races_needs_more_runs(weigh):
    for other, wanted in (("same", RUNS), ("raced", RUNS_IF_RACY)):
        found = weigh(["a\nsame", f"a\n{other}"], ["b\nsame"])
        assert [found.runs_needed(each) for each in found.standing] == [wanted]


def test_a_measurement_is_learned_once_and_a_count_is_not(weigh):
    noise = Noise()
    weigh(["took 101 ms\n1 left", "took 102 ms\n2 left"], ["took 103 ms\n3 left", "took 104 ms\n4 left"], noise)
    assert [each.new for each in weigh(["took 201 ms\n5 left"], ["took 202 ms\n6 left"], noise).standing] == [
        '"6 left"'
    ]


def test_a_change_of_an_agent_is_shown_side_by_side_and_can_be_accepted(tmp_path):
    project(tmp_path / "old")
    here = project(tmp_path / "new", KEYED)
    argv = ("run", "portable/one-effect", "--against", "../old")
    code, outcome = faultlab_json(*argv, "--junit", "junit.xml", cwd=here)
    [difference] = outcome["differences"]
    [change] = difference["changes"]
    assert (code, outcome["runs"][0]["verdict"], difference["what"], difference["place"]) == (
        1,
        "pass",
        "effects",
        "[deploy].key",
    )
    assert (change["before"], change["scenarios"]) == ("null", ["portable/one-effect"]) and "ORD-" in change["after"]
    assert ElementTree.parse(here / "junit.xml").getroot().get("failures") == "1"
    assert faultlab("known", cwd=here).returncode == 0
    done = faultlab(*argv, "--known", "faultlab-known.yaml", "--verbose", cwd=here)
    assert done.returncode == 0 and "differs (known)  effects, at [deploy].key: changed" in done.stdout
    assert [line for line in done.stdout.splitlines() if "null" in line and "ORD-" in line]


def test_a_target_does_not_differ_from_itself(tmp_path):
    argv = ("run", "schedules/deploy.yaml", "schedules/reconnect.yaml", "--against", "healthy")
    code, outcome = faultlab_json(*argv, cwd=copy_of_tiny(tmp_path))
    assert (code, outcome["against"], outcome["differences"], len(outcome["runs"])) == (0, "healthy", [], 2)


def test_the_order_of_a_set_is_no_difference(tmp_path):
    tagged = '{"order": order}))', '{"order": order, "tags": list(set("abcdefgh"))}))'
    project(tmp_path / "old", tagged)
    argv = ("run", "portable/one-effect", "--against", "../old")
    code, outcome = faultlab_json(*argv, cwd=project(tmp_path / "new", tagged))
    assert (code, outcome["differences"]) == (0, [])


@pytest.mark.parametrize(("more", "said"), [((), "another copy of its folder"), (("--watch",), "does not go with")])
def test_what_cannot_be_compared_is_refused_before_any_run(tmp_path, more, said):
    done = faultlab("run", "--against", "1.2.3", *more, cwd=project(tmp_path))
    assert (done.returncode, said in done.stderr, list(tmp_path.glob(".faultlab/runs/*"))) == (2, True, [])
