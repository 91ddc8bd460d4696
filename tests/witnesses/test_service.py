"""The service, with no HTTP around it."""

import asyncio

import pytest

from witnesses.effects import EffectSink
from witnesses.records import EffectEnded, EffectHappened
from witnesses.service import Asked, Service, ServiceWitness


class Bench:
    def __init__(self, *, named=False):
        self.records, self.running, self.barriers = [], [], {}
        self.sink = EffectSink("", lambda issued: issued.conversation, self.record, self.park)
        service = Service(lambda number: {"id": number})
        self.witness = ServiceWitness(
            service, self.sink, self.record, open_calls=lambda: self.running, effects_are_named=named
        )

    def record(self, record):
        self.records.append(record)
        return len(self.records)

    async def park(self, _, *, conversation, barrier):
        if barrier:
            await self.barriers.setdefault(barrier, asyncio.Event()).wait()

    def call(self, name="a", **how):
        self.running = [name]
        return self.sink.issue(name, conversation="main", call_id=name, via="service", **how)

    async def post(self, body, key=None, path="/refunds"):
        return await self.witness.take(Asked("POST", path, body, key))

    async def begin(self, *request):
        task = asyncio.create_task(self.post(*request))
        await asyncio.sleep(0)  # one turn of the loop takes it to its barrier
        return task

    @property
    def effects(self):
        arrivals = [self.records[each.arrival - 1] for each in self.records if isinstance(each, EffectHappened)]
        return [self.sink.tokens[each.token].issued.name for each in arrivals]

    @property
    def answers(self):
        return [each.answer for each in self.records if isinstance(each, EffectEnded)]


def run(*requests, bench):
    return [asyncio.run(bench.post(*each)) for each in requests]


def test_a_key_absorbs_a_repeat_and_refuses_another_body():
    n = (bench := Bench()).call()
    answers = run((f'{{"a": {n}, "b": 1}}', "k"), (f'{{"b":1,"a":{n}}}', "k"), (f"[{n}]", "k"), bench=bench)
    assert ([status for status, _ in answers], answers[1][1]) == ([200, 200, 422], {"id": int(n)})
    assert (bench.effects, bench.answers) == (["a"], ["", "absorbed", "422"])


def test_with_no_key_or_another_each_request_acts():
    n = (bench := Bench()).call()
    run((n,), (n,), (n, "k"), (n, "l"), (n, "k", "/mails"), bench=bench)
    assert len(bench.effects) == 5


@pytest.mark.parametrize(("answer", "first", "acted"), [("lost", None, 1), ("500", 500, 0), ("429", 429, 0)])
def test_a_planted_answer_is_for_the_first_request_and_binds_a_key_only_with_its_effect(answer, first, acted):
    n = (bench := Bench()).call(answer=answer)
    [got] = run((n, "k"), bench=bench)
    assert (got and got[0], len(bench.effects), bench.sink.succeeded("a")) == (first, acted, False)
    assert (run((n, "k"), bench=bench)[0][0], bench.effects, bench.sink.succeeded("a")) == (200, ["a"], True)


def test_a_repeat_waits_for_the_first():
    async def play():
        n = (bench := Bench()).call(hold_after="after")
        first, second = await bench.begin(n, "k"), await bench.begin(n, "k")
        assert not second.done()
        bench.barriers["after"].set()
        assert (await first, bench.effects) == (await second, ["a"])

    asyncio.run(play())


def test_a_caller_that_leaves_before_the_effect_has_none_and_binds_no_key():
    async def play():
        n = (bench := Bench()).call(hold_before="before")
        (await bench.begin(n, "k")).cancel()
        await asyncio.sleep(0)
        assert bench.effects == []
        bench.barriers["before"].set()
        await bench.post(f"{n} other", "k")
        assert bench.effects == ["a"]

    asyncio.run(play())


def test_a_request_is_of_the_call_that_it_names_or_else_of_the_running_one():
    bench = Bench()
    first, _ = bench.call("a"), bench.call("b")
    run(("no number",), (first,), bench=bench)
    assert asyncio.run(bench.witness.take(Asked("GET", f"/{first}", ""))) == (200, {"id": int(first)})
    assert bench.effects == ["b", "a"]


def test_where_the_tool_names_its_effects_a_request_for_a_token_takes_no_fault():
    n = (bench := Bench(named=True)).call(answer="lost")
    assert [bool(each) for each in run(("grant", None, "/token"), (n,), bench=bench)] == [True, False]
    assert (bench.effects, bench.answers) == (["a"], ["aside", "lost"])
