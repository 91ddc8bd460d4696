import pytest

from lab.history.fingerprint import fingerprint
from tests.support import Story


def turn(*, ids_from=0, stats=False, effects=1, lose=False, double=False, reparent=False, status="finished"):
    story = Story()
    story.idle(ids_from)
    story.send("Ship it")
    question = story.logs["main"][0]
    action = story.action(f"call{ids_from}")
    if stats:
        story.event("state", "stats")
    for _ in range(effects):
        story.effect(action.call_id)
    for _ in range(0 if lose else 1 + double):
        story.event(
            "observation", f"pid {ids_from}", call_id=action.call_id, parent=(question if reparent else action).id
        )
    story.status(status)
    return fingerprint(story.finish())


def test_fresh_ids_and_state_updates_do_not_count():
    assert turn() == turn(ids_from=50, stats=True)


@pytest.mark.parametrize(
    "change", [{"lose": True}, {"double": True}, {"reparent": True}, {"effects": 2}, {"status": "error"}]
)
def test_any_change_of_outcome_counts(change):
    assert turn() != turn(**change)
