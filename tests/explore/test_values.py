"""Drawn values and repeats: they give valid schedules, cover their range, and leave every barrier within reach."""

from copy import deepcopy
from itertools import islice
from random import Random

import pytest

from lab import plugins
from lab.agents.features import declared, lacking, unfit_reply
from lab.agents.registry import adapter
from lab.explore import exploration, values
from lab.explore.scenarios import scenario_of
from lab.explore.vary import vary_behaviour, vary_texts
from lab.schedule import drafts

HELD = """
conversations:
  main:
    replies:
      - {status: 500}
      - calls: [{effect: first}]
      - {text: ["Let me ", {hold: parked}, see.]}
      - text: Done.
steps: [send: Go, settle, send: Again, reach: parked, interrupt, release: parked]
"""


def first(seed, count):
    return list(islice(exploration.schedules(seed), count))


def test_a_seed_fixes_the_values():
    assert first(7, 10) == first(7, 20)[:10] != first(8, 10)


@pytest.mark.parametrize("name", ["openhands", "langgraph", "aegra"])
def test_each_schedule_is_one_that_the_adapter_can_play(name):
    with plugins.using(plugins.Plugins(name)):
        for draft in first(1, 30):
            scenario = scenario_of("generated", draft)
            assert lacking(scenario, adapter()) is None
            assert unfit_reply(scenario.schedule, lambda spec: spec.dialect, streams=name == "openhands") is None


def test_a_hundred_schedules_have_each_kind_of_value_and_of_repeat():
    text = "".join(map(drafts.as_text, first(1, 100)))
    kinds = ("quirk:", "dialect: anthropic", "shell:", "tool: terminal", "reasoning:", "size:", "max_steps:", "then:")
    repeats = ("concurrently:", "- start\n  - kill\n  - start\n", "webhook: refuse", "/secrets")
    assert [each for each in (*kinds, *repeats) if each not in text] == []


def test_a_drawn_text_is_played_as_it_was_drawn():
    rng = Random(1)
    texts = [draw(rng) for draw in (values.odd_text, values.bare_text, values.command, values.secret) * 100]
    [reply] = (
        scenario_of("t", {"conversations": {"main": {"replies": [{"text": texts}]}}, "steps": [{"run": None}]})
        .schedule.conversations["main"]
        .replies
    )
    assert list(reply.text) == texts


def test_nothing_before_a_barrier_changes_which_reply_is_asked_for():
    tails = set()
    for seed in range(200):
        draft = drafts.from_text(HELD)
        vary_behaviour(draft, Random(seed), declared(adapter()))
        spec = draft["conversations"]["main"]
        failed, called, held, *tail = spec["replies"]
        assert failed == {"status": "500"} and held["text"][1] == {"hold": "parked"} and "max_steps" not in spec
        assert called["calls"][0] == {"effect": "first"} and not any("tool" in call for call in called["calls"])
        assert "quirk" not in called | held
        tails.add(repr(tail))
    assert len(tails) > 100


def test_other_texts_keep_the_words_and_the_number_of_chunks():
    before, changed = drafts.from_text(HELD), 0
    for seed in range(50):
        vary_texts(draft := deepcopy(before), Random(seed))
        opening, hold, end = draft["conversations"]["main"]["replies"][2]["text"]
        assert (
            "Let me " in opening and hold == {"hold": "parked"} and "see." in end and "Go" in draft["steps"][0]["send"]
        )
        changed += draft != before
    assert changed > 25
