"""`power-loss` and `clock`, from a schedule's text to a verdict on the example agent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from tests.plugins.tiny import TINY, violations
from tests.support import faultlab_json, parse

BACK_TO_THE_PAST = """
conversations:
  main:
    replies: [{calls: [{shell: "test $(($(date +%s) + 3000)) -lt $(stat -c %Y .) && ${effect.past}"}]}]
steps: [{clock: -1h}, {send: When is it?}, settle, {expect: {effects: {past: 1}}}]
"""


def run(store, *arguments):
    return faultlab_json("run", *arguments, "--store", store, cwd=TINY)


@given(st.sampled_from(["", "+", "-"]), st.integers(1, 3650), st.sampled_from([("s", 1), ("h", 3600), ("d", 86400)]))
def test_a_jump_has_a_sign(sign, amount, unit):
    [step] = parse(f"steps: [{{clock: {sign}{amount}{unit[0]}}}]").steps
    assert step.seconds == int(f"{sign}{amount}") * unit[1]


@pytest.mark.parametrize("step", ["clock: 0s", "clock: -5", "clock: --5s", "clock: -3651d", "elapse: -5s"])
def test_a_bad_duration_is_refused(step):
    with pytest.raises(InputError, match="duration"):
        parse(f"steps: [{{{step}}}]")


def test_a_store_that_does_not_sync_loses_its_thread_and_is_not_called_defective(tmp_path):
    code, document = run(tmp_path, "power-loss.yaml")
    found = violations(document["runs"][0])
    assert (code, {each["code"] for each in found}) == (1, {"acknowledged-lost", "cannot-go-on"})
    assert all("power=lost" in each["signature"] and each["unpromised"] for each in found)


def test_a_store_that_syncs_keeps_its_thread_and_a_command_sees_a_jump(tmp_path):
    (tmp_path / "past.yaml").write_text(BACK_TO_THE_PAST)
    code, document = run(tmp_path / "store", "power-loss.yaml", tmp_path / "past.yaml", "--target", "synced")
    assert (code, [each["verdict"] for each in document["runs"]]) == (0, ["pass", "pass"])


def test_a_power_loss_needs_containment(tmp_path):
    code, document = run(tmp_path, "power-loss.yaml", "--no-containment")
    assert (code, "needs containment" in document["runs"][0]["blocked"][0]) == (3, True)
