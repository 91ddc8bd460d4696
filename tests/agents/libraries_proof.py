"""`make library-proofs`: each row of each library, its past bugs, and 100 repeats of what makes it act twice."""

import pytest

from lab.agents.libraries import Library
from lab.agents.registry import LIBRARIES
from tests.agent_file.apps import states
from tests.support import faultlab_json

ROWS = [(name, target) for name in LIBRARIES for target in Library(name).rows()]
TWICE = {
    "langgraph": {
        "": "slow-disk-kill-then-send kill-then-resume",
        "+sync": "kill-then-resume",
        "+exit": "kill-in-command",
    },
    "pydantic-ai": dict.fromkeys(("", "+streamed", "+dbos"), "kill-in-command") | {"+nodes": "kill-then-resume"},
    "openai-agents": dict.fromkeys(("", "+streamed"), "kill-in-command"),
    "strands": {"": "kill-in-command", "+messages": "kill-then-resume"},
    "ai-sdk": {"": "kill-then-approve"},
}
REPEATED = [(name, key, each) for name, rows in TWICE.items() for key in rows for each in rows[key].split()]


@pytest.mark.parametrize(("name", "target"), ROWS)
def test_a_row_shows_only_what_is_known_and_its_recipe_holds(name, target, tmp_path):
    code, outcome = faultlab_json("run", "--adapter", name, "--target", target, cwd=tmp_path)
    found, is_recipe = states(outcome), target.endswith("+recipe")
    assert (code, outcome["stale_exceptions"]) == (0, [])
    assert list(found.values()).count("not-tested") <= 3
    assert found["acts-once"] == ("held" if is_recipe else "broken")
    assert found["goes-on"] == "held" or not is_recipe


@pytest.mark.parametrize("name", LIBRARIES)
def test_its_past_bugs_are_caught(name, tmp_path):
    assert faultlab_json("track-record", "--adapter", name, cwd=tmp_path)[0] == 0


@pytest.mark.parametrize(("name", "setting", "schedule"), REPEATED)
def test_100_repeats_give_one_verdict(name, setting, schedule, tmp_path):
    target = ("--adapter", name, "--target", setting or "+default")
    runs = faultlab_json("run", f"portable/{schedule}", *target, "--repeat", 100, cwd=tmp_path)[1]["runs"]
    found = [frozenset(e["signature"] for each in run["contracts"] for e in each["violations"]) for run in runs]
    assert (len(runs), len(set(found)), {run["verdict"] for run in runs}) == (100, 1, {"fail"}), set(found)
    assert any(each.startswith("EFFECT-ONCE-001") for each in found[0])
