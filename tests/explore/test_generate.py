from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from lab.agents.openhands.generators.walk import schedules
from lab.explore.scenarios import scenario_of
from lab.schedule.drafts import as_text, holds, verb_of

WAIT_FOR_A_TOOL = {"send", "queue", "pause", "reject", "confirm", "fork", "delete", "stop", "settle"}


def first(seed, count):
    return list(islice(schedules(seed), count))


def test_a_seed_gives_the_same_schedules_and_another_seed_others():
    assert list(map(as_text, first(7, 30))) == list(map(as_text, first(7, 60)[:30]))
    assert [each["steps"] for each in first(7, 30)] != [each["steps"] for each in first(8, 30)]


@settings(max_examples=15)
@given(st.integers(0, 10**9))
def test_every_schedule_is_valid_reaches_its_barriers_and_never_waits_on_a_parked_tool(seed):
    for draft in first(seed, 40):
        scenario_of("generated", draft)
        reached, tool = [], None
        for step in draft["steps"]:
            if "reach" in step:
                reached.append(step["reach"])
                tool = step["reach"] if step["reach"].startswith("tool") else None
            elif step.get("release") == tool or "kill" in step:
                tool = None
            elif tool and verb_of(step) in WAIT_FOR_A_TOOL and step.get("server") != "b":
                assert "background" in step
        assert sorted(reached) == sorted(holder[key] for holder, key in holds(draft))
