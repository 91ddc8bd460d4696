"""What an imported log shows with no witness."""

import pytest

from lab.oracles.effects import actions
from lab.oracles.history import durability
from tests.support import Story

WAITING = "waiting_for_confirmation"


def found(script, **conversation):
    """A word is an event's kind or a status. `^N` goes back to the Nth event, as a stale head does."""
    story, head = Story(imported=True, **conversation), None
    for word in f"user_message running {script}".split():
        if word.startswith("^"):
            head = story.logs["main"][int(word[1:])].id
        elif word in ("running", "finished", "failed", "waiting"):
            story.event("status", {"failed": "error", "waiting": WAITING}.get(word, word), parent=head)
        elif word == "notice":
            head = story.event("tool_error", parent=head, call_id="c1", cause="restart").id
        else:
            call = {"call_id": "c1", "turn": "t1"} if word in ("action", "observation") else {}
            head = story.event(word, parent=head, **call).id
    story.read("disk")
    return sorted(each.code for oracle in (actions, durability) for each in oracle.judge(story.history).violations)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("action observation agent_message finished", []),
        ("action ^0 failed ^2 notice user_message running agent_message finished", []),
        ("action waiting", []),
        ("action waiting running observation agent_message finished", []),
        ("action", []),
        ("action ^0 failed user_message running agent_message finished", ["off-branch", "result-missing"]),
        ("action observation ^0 failed running agent_message finished", ["off-branch"]),
        ("user_message ^0 failed", ["off-branch"]),
        ("action observation agent_message finished ^0 user_message running agent_message", ["branch-left"]),
        ("action waiting running running observation", ["result-without-call", "started-again"]),
        ("action failed error running observation", ["resumed-after-error"]),
        ("action waiting user_message running observation", ["result-out-of-place"]),
        ("observation", ["result-without-action"]),
    ],
)
def test_a_log_shows_what_a_crash_left_and_a_healthy_recovery_passes(script, expected):
    assert found(script) == expected


@pytest.mark.parametrize("saved", [WAITING, "running", None])
def test_an_approved_action_that_the_saved_state_offers_again_has_no_result(saved):
    assert found("action waiting running", saved_status=saved) == ["result-missing"] * (saved == WAITING)
