"""The formal models: their traces as schedules, and whether the server agrees."""

import os
import shutil

import httpx
import pytest

from lab.errors import Blocked, InputError
from lab.explore.scenarios import scenario_of
from lab.packs.formal import alloy
from lab.packs.formal.agreement import checked, disagreements
from lab.packs.formal.alloy import Command, Trace
from lab.packs.formal.models import select_models
from lab.schedule.catalog import SHIPPED
from tests.support import faultlab_json, result

APPROVAL, CANCELLATION, FENCING, HANDOVER, STREAMING = select_models([])
TWICE = "EFFECT-ONCE-001/duplicated/after=kill"


def trace(*broken, repaired=False):
    return Trace(("Start", "Stop"), frozenset(broken), None, repaired)


def test_a_step_that_comes_twice_gets_points_and_barriers_of_its_own():
    steps = ("Start", "Approve", "CrashInTool", "Approve", "Finish", "Stop")
    schedule = scenario_of("t", APPROVAL.draft(steps)).schedule
    assert [when.at for when in schedule.when] == ["effect/deploy/after#1", "effect/deploy/after#2"]
    assert [step.barrier for step in schedule.steps if step.verb == "release"] == ["running-1", "running-2"]


def test_steps_script_each_attempt_as_they_come_and_leave_the_model_as_it_was():
    steps = ("Start", "Ask", "Say", "Break", "Ask", "Refuse", "Stop")
    draft = STREAMING.draft(steps)
    assert draft["conversations"]["main"]["replies"] == [
        {"hold": "asked-1", "text": ["Attempt 1 says this. ", {"hold": "said-1"}, {"fault": "abort"}]},
        {"hold": "asked-2", "status": "500"},
    ]
    assert scenario_of("t", draft).text == scenario_of("t", STREAMING.draft(steps)).text


def test_a_step_cannot_add_to_a_reply_that_none_has_begun():
    with pytest.raises(InputError, match="'Answer' adds to a reply"):
        CANCELLATION.draft(("Start", "Answer"))


@pytest.mark.parametrize(
    ("model_says", "server_shows", "said"),
    [
        (trace("Twice"), result(TWICE, known=True), ""),
        (trace(), result("ISOLATION-001/call-stalled"), ""),
        (trace("Twice"), result(), "only the model breaks Twice"),
        (trace(), result(TWICE), "only the server breaks Twice"),
        (trace("Other"), result(), "no contract is named"),
        (trace(), result(blocked=["nothing reached 'x'"]), "could not follow"),
    ],
)
def test_a_disagreement_is_said(model_says, server_shows, said):
    found = disagreements(APPROVAL, model_says, server_shows)
    assert [said in each for each in found] == ([True] if said else [])


@pytest.mark.parametrize(
    ("kind", "found", "is_problem"),
    [
        ("check", None, False),
        ("run", None, True),
        ("check", trace(repaired=True), True),
        ("run", trace(repaired=True), False),
    ],
)
def test_a_repair_that_fails_and_a_model_that_cannot_move_are_problems(kind, found, is_problem):
    assert bool(checked(APPROVAL, Command("C", kind, "9 steps", found), None).problems) == is_problem


def test_without_java_the_command_is_blocked(tmp_path):
    code, document = faultlab_json("model", "--store", tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert code == 3 and "need Java" in document["blocked"][0]


def test_a_jar_with_another_checksum_is_not_kept(tmp_path, monkeypatch, need):
    need("java")
    monkeypatch.setenv("FAULTLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(
        httpx, "get", lambda url, **_: httpx.Response(200, content=b"x", request=httpx.Request("GET", url))
    )
    with pytest.raises(Blocked, match="checksum"):
        alloy.install(print)
    assert not list(tmp_path.rglob("*.jar"))


def test_a_model_that_alloy_refuses_is_bad_input(tmp_path, need):
    need("java")
    (tmp_path / "m.als").write_text("sig A {}\ncheck { no B }")
    shutil.copy(SHIPPED / "models/approval.yaml", tmp_path / "m.yaml")
    code, document = faultlab_json("model", tmp_path / "m.als", "--store", tmp_path)
    assert code == 2 and '"B" cannot be found' in document["error"]


@pytest.mark.slow
@pytest.mark.server
def test_the_handovers_counterexample_shows_its_defect_on_the_server(tmp_path, need):
    need("java")
    code, document = faultlab_json("model", "handover", "--store", tmp_path)
    commands, runs = (
        {each["command"]: each for each in document["models"]},
        {each["id"]: each for each in document["runs"]},
    )
    shown = [
        one["exception"] for each in runs[commands["NoDuplicate"]["run"]]["contracts"] for one in each["violations"]
    ]
    assert (code, document["blocked"], shown) == (0, [], ["D26"])
    assert (commands["RepairedIsSafe"]["found"], commands["RepairedCanRace"]["found"]) == (False, True)
    assert sorted(each["verdict"] for each in runs.values()) == ["fail", "pass", "pass", "pass"]
