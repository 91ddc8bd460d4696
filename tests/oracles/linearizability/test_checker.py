import itertools
import os
from collections import Counter

import pytest
from hypothesis import given, settings
from msgspec import structs

import faultlab
from lab.history.operations import Operation
from lab.oracles.linearizability import MODELS, check, unlimited
from lab.oracles.linearizability.racing import refuted
from lab.oracles.linearizability.search import search
from tests.oracles.linearizability.reference import histories, linearizable

EXAMPLES = int(os.environ.get("FAULTLAB_EXAMPLES", "1500"))


def finish(searching):
    try:
        while True:
            next(searching)
    except StopIteration as stop:
        return stop.value


@pytest.mark.parametrize("model", MODELS)
def test_the_verdict_is_that_of_brute_force(model):
    seen = Counter()

    @settings(max_examples=EXAMPLES)
    @given(histories(model))
    def agree(operations):
        expected = linearizable(model, operations)
        seen[expected, any(op.outcome == "unknown" for op in operations)] += 1
        assert (check(operations, MODELS[model]) is None) == expected

    agree()
    assert len(seen) == 4 and min(seen.values()) > EXAMPLES / 100


@given(histories("register"))
@settings(max_examples=EXAMPLES // 3)
def test_the_looser_search_never_refutes_a_good_history(operations):
    live = list(filter(MODELS["register"]._counts, operations))
    assert finish(search(live, MODELS["register"], reuse=True)) >= linearizable("register", operations)


@given(histories("log"))
@settings(max_examples=EXAMPLES // 3)
def test_the_logs_step_means_what_its_direct_check_decides(operations):
    live = [op for op in operations if op.outcome != "fail"]
    assert (refuted([live], MODELS["log"], unlimited) is None) == (check(operations, MODELS["log"]) is None)


@pytest.mark.parametrize("model", ["register", "strict-register", "kv"])
def test_a_conflict_suffices_and_needs_each_of_its_operations(model):
    @settings(max_examples=EXAMPLES)
    @given(histories(model))
    def minimal(operations):
        if explain := check(operations, MODELS[model]):
            conflict = explain()
            others = {op.number for op in operations} - {op.number for op in conflict.operations}
            assert not linearizable(model, operations, others)
            for op in conflict.operations:
                assert linearizable(model, operations, {*others, op.number})
                assert str(op) in conflict.reason

    minimal()


@settings(max_examples=2 * EXAMPLES)
@given(histories("log"))
def test_a_logs_conflict_suffices_and_needs_each_of_its_reads(operations):
    def with_only(kept):
        sends = [op for op in operations if op.name == "send" and op not in kept]
        if conflict.code != "unfilled":
            sends = [structs.replace(op, outcome="unknown", began=-99) if op.outcome != "fail" else op for op in sends]
        return linearizable("log", [*kept, *sends])

    if explain := check(operations, MODELS["log"]):
        conflict = explain()
        assert not with_only(conflict.operations)
        # Where there are too few sends for the positions, that alone is another conflict.
        roomy = [*conflict.operations, *(send(-n, -99, None, outcome="unknown") for n in range(1, 4))]
        for op in conflict.operations if conflict.code not in ("invented", "unfilled") else ():
            rest = [each for each in roomy if each is not op]
            named = {each.value for each in rest if each.name == "send"}
            wild = {value for each in rest if each.name == "read" for value in each.result} - named
            rest += [structs.replace(send(100 + v, -99, None, outcome="unknown"), value=v) for v in wild]
            assert max(each.offset for each in rest) > 3 or check(rest, MODELS["log"]) is None


def send(number, began, ended, **fields):
    return Operation(number=number, name="send", value=f"m{number}", began=began, ended=ended, **fields)


def read(number, began, ended, *sends, **fields):
    return Operation(
        number=number, name="read", result=tuple(f"m{n}" for n in sends), began=began, ended=ended, **fields
    )


@pytest.mark.parametrize(
    ("operations", "code", "reason"),
    [
        ([send(3, 1, 2), read(7, 3, 4)], "lost", "read 7 began after send 3 of 'm3' was acknowledged, and lacks it"),
        ([send(3, 1, 2), read(7, 3, 4), read(8, 5, 6, 3)], "stale-read", "read 7 began after send 3 of 'm3' was"),
        ([send(1, 1, 9), read(2, 2, 3, 1), read(3, 4, 5), read(4, 6, 7, 1)], "stale-read", "after read 2 had returned"),
        ([send(1, 1, 2), read(2, 3, 4, 1, 1)], "doubled", "read 2 has 'm1' at position 1, and again at 0"),
        ([send(1, 1, 2), send(2, 3, 4), read(3, 5, 6, 2, 1)], "reordered", "and comes before it in read 3"),
        ([read(1, 1, 2, 2), send(2, 3, 4)], "reordered", "read 1 had a log with 'm2' before its send 2 began"),
        ([send(1, 1, 2, outcome="fail"), read(2, 3, 4, 1)], "invented", "though its send 1 failed"),
        ([send(1, 1, 2), read(2, 3, 4, 1, offset=10**15)], "invented", "only 1 can have been sent"),
        ([send(1, 1, 2), read(2, 3, 4, 1, offset=1), send(3, 5, 6)], "unfilled", "an entry at position 0"),
        ([send(1, 1, 4), send(2, 1, 4), send(3, 1, 4), read(4, 5, 6, 3, offset=1)], "lost", "room for only 1 of"),
    ],
)
def test_a_logs_conflict_is_told_in_plain_words(operations, code, reason):
    conflict = check(operations, MODELS["log"])()
    assert conflict.code == code
    assert reason in conflict.reason


class Tally(faultlab.Model):
    initial = 0

    def step(self, state, operation):
        if operation.name == "add":
            return state + operation.value
        return state if operation.result == state else faultlab.ILLEGAL

    def only_reads(self, operation):
        return operation.name == "total"


def adding(amounts, total):
    adds = [
        faultlab.Operation(number=n, name="add", value=each, began=0, outcome="unknown")
        for n, each in enumerate(amounts)
    ]
    return [*adds, faultlab.Operation(number=99, name="total", result=total, began=1, ended=2)]


def test_a_user_can_bring_a_model():
    assert faultlab.linearize(adding([1, 2, 4], 5), Tally()).verdict == "pass"
    found = faultlab.linearize(adding([1, 2, 4, 8, 16, 32, 64, 128], 256), Tally())
    assert (found.verdict, found.conflict) == ("fail", (99,))
    assert "total 99 returned 256" in found.reason


@pytest.mark.parametrize(("budget", "said"), [({"timeout_s": 0.05}, "0.05 s"), ({"memory_bytes": 2**21}, "2 MiB")])
def test_a_search_that_outgrows_its_budget_is_blocked(budget, said):
    found = faultlab.linearize(adding([2**n for n in range(60)], -1), Tally(), **budget)
    assert found.verdict == "blocked"
    assert said in found.reason


def test_a_failure_stands_when_the_budget_ends_before_its_reason_is_narrowed():
    operations = [Operation(number=n, name="read", result=n // 4 or None, began=n, ended=n) for n in range(6)]
    answers = itertools.repeat("it ran out")
    conflict = check(operations, MODELS["register"], lambda: next(answers))()
    assert not conflict.minimal
    assert not linearizable("register", conflict.operations)


def test_an_empty_history_is_blocked_and_a_senseless_one_is_refused():
    assert faultlab.linearize([], "log").verdict == "blocked"
    for operations, why in [
        ([send(1, 2, 1)], "not before it began"),
        ([send(1, 1, 2), structs.replace(send(1, 3, 4), number=2)], "must be unique"),
        ([send(1, 1, 2), read(1, 3, 4)], "have this number"),
    ]:
        with pytest.raises(faultlab.InputError, match=why):
            faultlab.linearize(operations, "log")
