import pytest

from lab.schedule.catalog import SHIPPED
from lab.verdicts.following import Followed
from lab.verdicts.proofs import conclude, past_bugs, prove_control, prove_past_bug
from tests.support import result

FOLLOWED = Followed("EFFECT-ONCE-001", "duplicated")
RUNS = {
    "shown": result("EFFECT-ONCE-001/duplicated"),
    "clear": result(passed=["EFFECT-ONCE-001"]),
    "another code": result("EFFECT-ONCE-001/other"),
    "not exercised": result("LOG-DURABLE-001/lost"),
    "blocked": result(passed=["EFFECT-ONCE-001"], blocked=["no barrier"]),
    "not run": None,
}


@pytest.mark.parametrize(
    ("bad", "good", "of_control", "of_past_bug"),
    [
        ("shown", "clear", "pass", "pass"),
        ("shown", "another code", "pass", "pass"),
        ("shown", "shown", "blocked", "fail"),
        ("clear", "clear", "fail", "fail"),
        ("another code", "clear", "fail", "fail"),
        ("not exercised", "clear", "blocked", "blocked"),
        ("shown", "blocked", "blocked", "blocked"),
        ("not run", "clear", "blocked", "blocked"),
    ],
)
def test_a_proof_needs_its_violation_in_one_run_and_a_clear_twin(bad, good, of_control, of_past_bug):
    assert prove_control("c", FOLLOWED, "s", "t", RUNS[bad], RUNS[good]).verdict == of_control
    assert prove_past_bug(past_bugs(SHIPPED)["F4"], FOLLOWED, RUNS[bad], RUNS[good]).verdict == of_past_bug


def test_no_proof_is_no_pass():
    assert conclude([], [], []).exit_code == 3
