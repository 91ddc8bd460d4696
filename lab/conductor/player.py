"""Plays steps: the schedule's own, those in the background, and those of each `when`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import trio

from lab.conductor.bench import Bench
from lab.conductor.clock import GRACE_S
from lab.conductor.points import Parking
from lab.conductor.steps import HANDLERS
from lab.conductor.turn import Turn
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
        """A `when` interrupts: the next step waits for it, unless that step is one that it could be waiting for."""
        for step in script:
            if not (in_when or isinstance(step, steps.Release)):
                await self._bench.clock.until(lambda: not self._bench.points.whens_running)
            if self.obstructed:
                return
            await self._step(Turn(self._bench, step, lane, self.backgrounds, in_when=in_when))

    async def _play_lanes(self, turn: Turn, step: steps.Concurrently) -> None:
        async with trio.open_nursery() as nursery:
            for lane in step.lanes:
                nursery.start_soon(partial(self._play_lane, lane, step.inner(lane), in_when=turn.in_when))
            turn.issued.set()

    async def join_all(self) -> None:
        """Needs no bound: every step has its own."""
        await self._bench.clock.until(
            lambda: (
                not self._bench.points.whens_running
                and all(done.is_set() for each in self.backgrounds.values() for done in each)
            )
        )

    async def play_whens(self) -> None:
        """For as long as the run lasts."""
        async for when, parking in self._bench.points.fired:
            self._bench.nursery.start_soon(self._play_when, when, parking)

    async def _play_when(self, when: When, parking: Parking) -> None:
        """Many calls wait for the very peer that is parked, so they get a grace and are joined after its release."""
        bench = self._bench
        async with trio.open_nursery() as unanswered:
            for step in when.do:
                turn = Turn(bench, step, when.at.removesuffix("#1"), self.backgrounds, in_when=True)
                stopping = step.verb == "stop" or (step.verb == "start" and turn.server.state == "stopping")
                if self.obstructed:
                    break
                if step.background or not (stopping or isinstance(step, _NEED_THE_SERVER)):
                    await self._step(turn)
                else:
                    done = await self._issue(unanswered, turn)
                    with trio.move_on_after(GRACE_S):
                        await turn.answered.wait()
                    if turn.answered.is_set() and step.times == 1:
                        await done.wait()
            bench.points.lane_done(parking)
        bench.points.when_done()

    async def _step(self, turn: Turn) -> None:
        if name := turn.step.background:
            await self._issue(self._bench.nursery, replace(turn, lane=name))
        else:
            await self._perform(turn)

    async def _issue(self, nursery: trio.Nursery, turn: Turn) -> trio.Event:
        done = trio.Event()
        if turn.step.background:
            self.backgrounds.setdefault(turn.step.background, []).append(done)

        async def perform() -> None:
            await self._perform(turn)
            done.set()
            turn.issued.set()
            turn.answered.set()
            self._bench.clock.pulse()

        nursery.start_soon(perform)
        await turn.issued.wait()
        return done

    async def _perform(self, turn: Turn) -> None:
        step = turn.step
        self._bench.clock.record(StepBegan(turn.lane, step.line, step.source))
        try:
            for repeat in range(step.times):
                if isinstance(step, steps.Concurrently):
                    await self._play_lanes(turn, step)
                else:
                    await HANDLERS[type(step)](replace(turn, repeat=repeat), step)
        except Blocked as error:
            self._bench.clock.record(Obstructed(str(error)))
            self.obstructed = True
            self._bench.points.armed.clear()
            self._main.cancel()
