"""Every wait of a run. Each is bounded, and one that runs out is recorded as an absence."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import trio
from msgspec import Struct

from lab.history.journal import Journal
from lab.history.kinds import WaitKind
from lab.history.records import Obstructed, RanShort, Waited
from lab.history.room import TO_GO_ON, shortage

GRACE_S = 1.5
"""For an answer that may rightly never come, after which the schedule simply goes on."""

PATIENCE_S = 5.0
"""Of silence from a server that has nothing else to do, before something is taken to be absent."""

_TICK_S = 0.1
_POLL_S = 0.01


class Clock:
    def __init__(
        self,
        journal: Journal,
        *,
        folders: tuple[Path, ...],
        on_shortage: Callable[[], object],
        server_cpu_s: Callable[[], float],
    ) -> None:
        """Watch the `folders` that the servers write to, and call `on_shortage` if one runs out of room."""
        self.journal, self._on_shortage, self._server_cpu_s = journal, on_shortage, server_cpu_s
        self._folders = tuple({folder.stat().st_dev: folder for folder in reversed(folders)}.values())  # one a disk
        self.listeners: list[Callable[[int, Struct], None]] = []
        self.look_first: Callable[[], object] = object  # for a witness that must put its own records before any other
        self._changed = trio.Event()
        self._lags: list[tuple[float, float]] = []
        self._tick_due = trio.current_time() + _TICK_S
        self._closed = False

    def close(self) -> None:
        """Record no more: what the lab's own tidying up breaks is no part of the history."""
        self._closed = True

    def record(self, record: Struct) -> int:
        if self._closed:
            return 0
        self._check_room()
        self.look_first()
        seq = self.journal.append(record)
        for listener in self.listeners:
            listener(seq, record)
        self.pulse()
        return seq

    def _check_room(self) -> None:
        """Record a shortage of room. It runs before each record, so that no such failure lacks its cause."""
        for folder in self._folders:
            if lacking := shortage(folder, TO_GO_ON):
                self._folders = ()
                self.journal.append(RanShort(lacking))
                self._on_shortage()
                return

    def pulse(self) -> None:
        """Have every waiter look at its condition again."""
        self._changed.set()
        self._changed = trio.Event()

    async def until(self, condition: Callable[[], object], within_s: float = float("inf")) -> bool:
        """Wait for a condition, and return whether it holds. With no bound of its own, it must be inside one."""
        if condition():
            return True
        with trio.move_on_after(within_s):
            while not condition():
                await self._changed.wait()
        return bool(condition())

    async def poll(self, check: Callable[[], Awaitable[bool]], *, every_s: float = _POLL_S) -> None:
        """Poll for what nothing announces: a port opening, a process stopping or going. The caller bounds it."""
        while not await check():
            await self.pass_time(every_s)

    async def pass_time(self, seconds: float) -> None:
        """Sleep. Use it only where time itself is the point: between polls, and for a lease to lapse."""
        await trio.sleep(seconds)

    def stopwatch(
        self,
        what: WaitKind,
        within_s: float,
        conversation: str | None = None,
        *,
        cpu_s: Callable[[], float] | None = None,
    ) -> "Stopwatch":
        cpu_s = cpu_s or self._server_cpu_s
        return Stopwatch(
            self, what, within_s, conversation, len(self.journal.entries), trio.current_time(), cpu_s, cpu_s()
        )

    async def measure_lag(self) -> None:
        while True:
            self._tick_due = trio.current_time() + _TICK_S
            await trio.sleep_until(self._tick_due)
            if (lag := trio.current_time() - self._tick_due) > _TICK_S / 2:
                self._lags.append((trio.current_time(), lag))

    def lag_since(self, moment: float) -> float:
        return max(0.0, trio.current_time() - self._tick_due, *(lag for at, lag in self._lags if at > moment))


@dataclass(frozen=True)
class Stopwatch:
    clock: Clock
    what: WaitKind
    within_s: float
    conversation: str | None
    began_seq: int
    began_at: float
    cpu_s: Callable[[], float]
    cpu_before_s: float

    def stop(self, met: bool, subject: str = "", *, reason: str = "", seen: str = "", ref: int | None = None) -> bool:
        lag_s = self._record(met, subject, reason, seen, ref)
        if not met and lag_s > max(0.75, min(self.within_s / 3, PATIENCE_S)):
            why = f"the lab itself was starved for {lag_s:.1f} s of a {self.within_s:g} s wait ({self.what})"
            self.clock.record(Obstructed(why))
        return met

    async def mark(self, subject: str, ref: int) -> None:
        """Run beside a wait, to record how long it has gone on before anything gives up on it or ends it."""
        for seconds in (GRACE_S - 0.1, PATIENCE_S):
            await trio.sleep_until(self.began_at + seconds)
            self._record(False, subject, "", "", ref)

    def _record(self, met: bool, subject: str, reason: str, seen: str, ref: int | None) -> float:
        waited = Waited(
            what=self.what,
            subject=subject,
            conversation=self.conversation,
            met=met,
            began=self.began_seq,
            seconds=round(trio.current_time() - self.began_at, 3),
            deadline_s=self.within_s,
            lag_s=round(self.clock.lag_since(self.began_at), 3),
            server_cpu_s=round(max(0.0, self.cpu_s() - self.cpu_before_s), 3),
            reason=reason,
            seen=seen,
            ref=ref,
        )
        self.clock.record(waited)
        return waited.lag_s
