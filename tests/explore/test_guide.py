"""Guided exploration: its corpus, and the variations that it makes."""

import random
from itertools import islice

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.agents.openhands.generators.walk import schedules
from lab.explore.guide import Corpus, Entry, guided_schedules
from lab.explore.scenarios import scenario_of
from lab.explore.vary import vary
from lab.schedule.drafts import as_text


def explored(corpus, seed, timing):
    """Each run's result comes after a delay that `timing` draws, and some runs enter new functions."""
    texts, under_way = [], []
    for draft in islice(guided_schedules(corpus, seed, schedules(seed)), 24):
        texts.append(as_text(draft))
        under_way.append(texts[-1])
        while under_way and timing.random() < 0.5:
            corpus.entries.append(Entry(since=corpus.made + 1, text=under_way.pop(0), gain=3, shared=["A.b"]))
    return texts


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_a_seed_with_its_stored_corpus_gives_the_same_schedules_whatever_the_timing(seed):
    first = explored(corpus := Corpus(), seed, random.Random(1))
    stored = msgspec.json.decode(msgspec.json.encode(corpus), type=Corpus)
    assert explored(stored, seed, random.Random(2)) == first != explored(Corpus(), seed, random.Random(2))


def test_variations_are_valid_and_some_park_a_thread_where_two_met():
    varied = [vary(draft, ["A.b"], random.Random(n)) for n, draft in enumerate(islice(schedules(3), 30))]
    parked = [point for draft in varied for _, point in scenario_of("v", draft).schedule.code_points]
    assert {point.function for point in parked} == {"A.b"}
    assert {point.edge for point in parked} == {"enter", "exit"}
