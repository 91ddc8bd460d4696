"""Plays steps: the schedule's own, those in the background, and those of each `when`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import trio

from lab.conductor.bench import Bench
from lab.conductor.step_context import StepContext
from lab.conductor.steps import handler_of
from lab.conductor.waiting.clock import GRACE_S
from lab.conductor.waiting.points import Parking
from lab.errors import Blocked
from lab.history.records import Obstructed, StepBegan
from lab.schedule import steps
from lab.schedule.model import When

_NEED_THE_SERVER = (steps.ApiStep, steps.Wait, steps.Settle, steps.Join, steps.Connect, steps.Concurrently)


class Player:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._main = trio.CancelScope()
        self.backgrounds: dict[str, list[trio.Event]] = {}
        self.obstructed = False

    async def play(self, script: Sequence[steps.Step]) -> None:
        with self._main:
            await self._play_lane("steps", script, in_when=False)

    async def _play_lane(self, lane: str, script: Sequence[steps.Step], *, in_when: bool) -> None:
        """Play steps in order. Each waits for any running `when`, unless that could be waiting for this step."""
        for step in script:
            if not (in_when or isinstance(step, steps.Release)):
                await self._bench.clock.until(lambda: not self._bench.points.whens_running)
            if self.obstructed:
                return
            await self._step(StepContext(self._bench, step, lane, self.backgrounds, in_when=in_when))

    async def _play_lanes(self, context: StepContext, step: steps.Concurrently) -> None:
        async with trio.open_nursery() as nursery:
            for lane in step.lanes:
                nursery.start_soon(partial(self._play_lane, lane, step.inner(lane), in_when=context.in_when))
            context.issued.set()

    async def join_all(self) -> None:
        """Wait for every `when` and background step. It needs no bound: every step has its own."""

        def all_done() -> bool:
            return all(done.is_set() for each in self.backgrounds.values() for done in each)

        await self._bench.clock.until(lambda: not self._bench.points.whens_running and all_done())

    async def play_whens(self) -> None:
        """Play each `when` as it fires, for as long as the run lasts."""
        async for when, parking in self._bench.points.fired:
            self._bench.nursery.start_soon(self._play_when, when, parking)

    async def _play_when(self, when: When, parking: Parking) -> None:
        """Play a `when`. A call may wait for the parked peer, so it gets a grace and is joined after the release."""
        bench = self._bench
        async with trio.open_nursery() as unanswered:
            for step in when.do:
                context = StepContext(bench, step, when.at.removesuffix("#1"), self.backgrounds, in_when=True)
                stopping = step.verb == "stop" or (step.verb == "start" and context.server.state == "stopping")
                if self.obstructed:
                    break
                if step.background or not (stopping or isinstance(step, _NEED_THE_SERVER)):
                    await self._step(context)
                else:
                    done = await self._issue(unanswered, context)
                    with trio.move_on_after(GRACE_S):
                        await context.answered.wait()
                    if context.answered.is_set() and step.times == 1:
                        await done.wait()
            bench.points.lane_done(parking)
        bench.points.when_done()

    async def _step(self, context: StepContext) -> None:
        if name := context.step.background:
            await self._issue(self._bench.nursery, replace(context, lane=name))
        else:
            await self._perform(context)

    async def _issue(self, nursery: trio.Nursery, context: StepContext) -> trio.Event:
        done = trio.Event()
        if context.step.background:
            self.backgrounds.setdefault(context.step.background, []).append(done)

        async def perform() -> None:
            await self._perform(context)
            done.set()
            context.issued.set()
            context.answered.set()
            self._bench.clock.pulse()

        nursery.start_soon(perform)
        await context.issued.wait()
        return done

    async def _perform(self, context: StepContext) -> None:
        step = context.step
        self._bench.clock.record(StepBegan(context.lane, step.line, step.source))
        self._bench.lanes += 1
        try:
            for repeat in range(step.times):
                if isinstance(step, steps.Concurrently):
                    await self._play_lanes(context, step)
                else:
                    await handler_of(step)(replace(context, repeat=repeat), step)
        except Blocked as error:
            self._bench.clock.record(Obstructed(str(error)))
            self.obstructed = True
            self._bench.points.armed.clear()
            self._main.cancel()
        finally:
            self._bench.lanes -= 1
