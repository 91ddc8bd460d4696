"""A planted fault for each contract that judges only agent files, and the two sides of a background save."""

import pytest

from tests.agent_file.test_commands import project
from tests.support import faultlab_json

pytestmark = pytest.mark.slow

CALL = '        result = issue_refund(**json.loads(call["function"]["arguments"]))\n'
IN_A_FORK = f"""        if call is not reply["tool_calls"][-1]:
            if os.fork() == 0:
        {CALL}                os._exit(0)
            continue
{CALL}"""
PLANTED = {
    "PROMPT-MEMORY-001": ("forgotten", "restart-at-rest", ("{user}.json", "{os.getpid()}.json")),
    "ANSWER-TEXT-001": ("cut-off-called-finished", "token-limit", ('("stop", ', '("stop", "length", ')),
    "EFFECT-TURN-001": ("effect-after-end", "one-call-fails-early", (CALL, IN_A_FORK)),
}
SAVE = "history.write_text(json.dumps([*messages[:-1], {'role': 'assistant', 'content': 'Saved.'}]))"
ASIDE = f"    __import__('threading').Thread(target=lambda: {SAVE}).start()\n"
BEFORE_THE_TOOLS = "    for call in reply"


def codes_of(outcome):
    return {each["code"] for run in outcome["runs"] for judged in run["contracts"] for each in judged["violations"]}


@pytest.mark.parametrize("contract", PLANTED)
def test_a_planted_fault_is_caught(contract, tmp_path):
    code, scenario, edit = PLANTED[contract]
    assert code in codes_of(faultlab_json("run", f"portable/{scenario}", cwd=project(tmp_path, edit))[1])


@pytest.mark.parametrize(("saving", "is_lost"), [(ASIDE, True), (f"    {SAVE}\n", False)], ids=["aside", "first"])
def test_a_slow_disk_loses_only_a_save_that_the_agent_does_not_wait_for(saving, is_lost, tmp_path):
    project(tmp_path, (BEFORE_THE_TOOLS, saving + BEFORE_THE_TOOLS))
    faultlab_json("run", "portable/kill-in-command", "portable/slow-disk-kill-then-send", cwd=tmp_path)
    query = "SELECT DISTINCT scenario FROM runs JOIN prompt_messages USING (run) WHERE text = 'Saved.' ORDER BY 1"
    rows = faultlab_json("sql", query, cwd=tmp_path)[1]
    saved_in = [each["scenario"] for each in rows]
    assert saved_in == ["portable/kill-in-command", *["portable/slow-disk-kill-then-send"] * (not is_lost)]


@pytest.mark.server
def test_a_stream_of_the_ai_sdk_that_just_stops_is_caught(tmp_path):
    schedules = ("portable/reset-mid-text", "portable/approve-then-send")
    code, outcome = faultlab_json("run", *schedules, "--adapter", "ai-sdk", cwd=tmp_path)
    assert (code, codes_of(outcome)) == (0, {"no-ending", "failure-called-finished"})
