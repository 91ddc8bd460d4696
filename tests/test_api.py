import pytest

import faultlab

TURN = {
    "conversations": {"main": {"replies": [{"calls": [{"effect": "deploy"}]}, {"text": "no"}]}},
    "steps": [{"send": "42"}, "settle", {"expect": {"effects": {"deploy": 1}}}],
}


@pytest.mark.server
@pytest.mark.slow
def test_a_built_schedule_runs_and_gives_typed_results(tmp_path):
    result = faultlab.assert_passes(faultlab.Schedule(TURN, name="turn"), store=tmp_path)
    assert isinstance(result, faultlab.RunResult)
    assert (result.scenario, result.verdict, result.dir.startswith(str(tmp_path))) == ("turn", "pass", True)
    assert "EXPECT-001" in [each.id for each in result.contracts]


@pytest.mark.server
@pytest.mark.slow
def test_a_failure_tells_its_story_unless_known_ones_are_allowed(tmp_path):
    with pytest.raises(AssertionError, match=r"(?s)What happened.*kill server.*happened twice.*Reproduce"):
        faultlab.assert_passes("crash/approved-action", store=tmp_path)
    assert (
        faultlab.assert_passes(faultlab.load("crash/approved-action"), store=tmp_path, allow_known=True).verdict
        == "fail"
    )


@pytest.mark.server
@pytest.mark.slow
def test_a_blocked_run_is_no_pass(tmp_path):
    with pytest.raises(AssertionError, match="blocked"):
        faultlab.assert_passes({"exercises": "EFFECT-ONCE-001", "steps": [{"queue": "hi"}]}, store=tmp_path)


def test_a_mistake_is_named_before_anything_runs():
    with pytest.raises(faultlab.InputError, match="did you mean 'approve'"):
        faultlab.Schedule({"steps": ["aprove"]})
    with pytest.raises(faultlab.InputError, match="name one"):
        faultlab.load("crash")
