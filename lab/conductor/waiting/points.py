"""Points and barriers: where peers park, and what lets them go."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import trio
from msgspec.structs import replace

from lab.conductor.waiting.clock import Clock
from lab.history.records import PointLeft, PointReached
from lab.schedule.model import When


@dataclass(eq=False)
class Parking:
    """One peer at one point. It goes on when no barrier and no `do` holds it."""

    point: str
    conversation: str | None
    barriers: set[str]
    lanes: int = 0
    seq: int = 0
    wake: Callable[[], object] = field(default=object)


class Points:
    """A run's points and barriers. Each `when` that has steps to do comes out of `fired`. Whoever plays it calls
    `lane_done` once the peer may go on, and `when_done` at its end."""

    def __init__(self, whens: Iterable[When], clock: Clock) -> None:
        self._clock = clock
        self._fire, self.fired = trio.open_memory_channel[tuple[When, Parking]](float("inf"))  # each fires only once
        self.whens_fired = self.whens_running = 0
        self._counts: Counter[str] = Counter()
        self.released: set[str] = set()
        self._all_released = False
        self.armed = {when.key: when for when in whens}
        self.arrivals: Counter[str] = Counter()  # by barrier
        self.parked: set[Parking] = set()

    async def at(self, names: tuple[str, ...], *, conversation: str | None, barrier: str | None = None) -> None:
        """Pass a point on trio, and wait there while anything holds the peer."""
        await self._wait(self._arrive(names, conversation, barrier), trio.Event)

    async def at_asyncio(
        self,
        names: tuple[str, ...],
        *,
        conversation: str | None,
        barrier: str | None = None,
        moment: str | None = None,
        racing: bool = False,
    ) -> None:
        """Pass a point on asyncio. `moment` is a name that no racing write can move; `racing` has no fixed place."""
        await self._wait(self._arrive(names, conversation, barrier, moment, racing=racing), asyncio.Event)

    def pass_by(self, name: str, conversation: str) -> None:
        """Pass a point that has already happened, so that nobody can be held there."""
        if parking := self._arrive((name,), conversation, None):
            self._leave(parking, released=True)

    async def fire(self, whens: Sequence[When]) -> None:
        """Fire these `when`s, for a peer on asyncio that keeps its own counts."""
        for when in whens:
            del self.armed[when.key]
        await self._wait(self._park(PointReached(whens[0].at.removesuffix("#1")), whens), asyncio.Event)

    async def _wait(self, parking: Parking | None, new_event: Callable[[], trio.Event | asyncio.Event]) -> None:
        if parking:
            opened = new_event()
            parking.wake = opened.set
            try:
                await opened.wait()
            finally:
                self._leave(parking, released=False)

    def release(self, barrier: str) -> None:
        """Open a barrier, for good."""
        self.released.add(barrier)
        for parking in list(self.parked):
            parking.barriers.discard(barrier)
            self._open_if_free(parking)

    def release_all(self) -> None:
        self._all_released = True
        for barrier in list(self.arrivals):
            self.release(barrier)

    def lane_done(self, parking: Parking) -> None:
        parking.lanes -= 1
        self._open_if_free(parking)

    def when_done(self) -> None:
        self.whens_running -= 1
        self._clock.pulse()

    def holding(self, prefix: str, conversation: str | None = None) -> list[Parking]:
        found = [each for each in self.parked if each.point.startswith(prefix)]
        return [each for each in found if conversation is None or each.conversation == conversation]

    def _arrive(
        self,
        names: tuple[str, ...],
        conversation: str | None,
        barrier: str | None,
        moment: str | None = None,
        *,
        racing: bool = False,
    ) -> Parking | None:
        names = tuple(dict.fromkeys((*names, moment))) if moment else names
        self._counts.update(names)
        numbered = [f"{name}#{self._counts[name]}" for name in names]
        whens = [self.armed.pop(name) for name in numbered if name in self.armed]
        point = (whens[0].at if whens else numbered[0] if numbered else f"hold/{barrier}").removesuffix("#1")
        moment = moment and f"{moment}#{self._counts[moment]}".removesuffix("#1")
        return self._park(PointReached(point, conversation, barrier, moment=moment, racing=racing), whens)

    def _park(self, reached: PointReached, whens: Sequence[When]) -> Parking | None:
        barriers = [name for name in (reached.barrier, *(when.hold for when in whens)) if name]
        self.arrivals.update(barriers)
        holding = set() if self._all_released else set(barriers) - self.released
        whens = [when for when in whens if when.do]
        parking = Parking(reached.point, reached.conversation, holding, lanes=len(whens))
        parks = bool(holding or whens)
        parking.seq = self._clock.record(replace(reached, barrier=", ".join(barriers) or None, parked=parks))
        if not parks:
            return None
        self.parked.add(parking)
        for when in whens:
            self.whens_fired += 1
            self.whens_running += 1
            self._fire.send_nowait((when, parking))
        return parking

    def _open_if_free(self, parking: Parking) -> None:
        if not parking.barriers and not parking.lanes:
            self._leave(parking, released=True)
            parking.wake()

    def _leave(self, parking: Parking, *, released: bool) -> None:
        if parking in self.parked:
            self.parked.remove(parking)
            self._clock.record(PointLeft(parking.seq, released))
