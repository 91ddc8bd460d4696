"""Runs the asyncio loop that serves the peers as a guest of trio: one thread, so one total order.

trio's own guest mode would do the reverse, but it hands each wait to a second thread, which cost a quarter of the
lab's CPU.
"""

import asyncio
import math
import selectors
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from typing import Any, TypeVar

import sniffio
import trio

T = TypeVar("T")

_MOST_ROUNDS = 8  # of a busy asyncio loop, before trio's tasks get their turn


class _Selector(selectors.EpollSelector):
    """A selector that never blocks while it has an `instead_of_waiting`, which is told how long it could sleep."""

    instead_of_waiting: Callable[[float], None] | None = None

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if not self.instead_of_waiting:
            return super().select(timeout)
        ready = super().select(0)
        self.instead_of_waiting(0 if ready else math.inf if timeout is None else timeout)
        return ready


class _GuestLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._epoll, self._sleep = _Selector(), trio.CancelScope()
        self._rounds, self._idle_s = 0, 0.0
        super().__init__(self._epoll)

    def call_soon(self, *args: Any, **kwargs: Any) -> asyncio.Handle:  # type: ignore[override]
        self._wake()
        return super().call_soon(*args, **kwargs)

    def call_at(self, *args: Any, **kwargs: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        self._wake()
        return super().call_at(*args, **kwargs)

    def _wake(self) -> None:
        self._idle_s = 0
        if self._epoll.instead_of_waiting:
            self._sleep.cancel()

    def _round_begins(self, idle_s: float) -> None:
        self._rounds, self._idle_s = self._rounds + 1, idle_s
        if idle_s or self._rounds >= _MOST_ROUNDS:
            self.stop()

    async def serve(self) -> None:
        self._epoll.instead_of_waiting = self._round_begins
        try:
            while True:
                self._rounds, sniffio.thread_local.name = 0, None  # so that anyio, in the MCP server, finds asyncio
                try:
                    self.run_forever()
                finally:
                    sniffio.thread_local.name = "trio"
                with trio.move_on_after(self._idle_s) as self._sleep:
                    await trio.lowlevel.wait_readable(self._epoll.fileno())
        finally:
            self._epoll.instead_of_waiting = None


_loop: ContextVar[asyncio.AbstractEventLoop] = ContextVar("loop")


def run_with_guest(main: Callable[[], Awaitable[None]], *, stop_fd: int | None = None) -> bool:
    """Run `main`, and clean up. Return False if SIGINT, SIGTERM or a readable `stop_fd` cut it short."""
    loop, scope = _GuestLoop(), trio.CancelScope()

    async def stop_after(wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        scope.cancel()

    async def host() -> None:
        _loop.set(loop)
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(loop.serve)
                nursery.start_soon(stop_after, signals.__anext__)
                if stop_fd is not None:
                    nursery.start_soon(stop_after, lambda: trio.lowlevel.wait_readable(stop_fd))
                with scope:
                    await main()
                nursery.cancel_scope.cancel()

    with asyncio.Runner(loop_factory=lambda: loop):  # which ends the tasks that are left, and closes the loop
        trio.run(host)
    return not scope.cancelled_caught


async def on_asyncio(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a short asyncio coroutine to its end from a trio task, even one that has been cancelled."""
    task, done = _loop.get().create_task(coroutine), trio.Event()
    task.add_done_callback(lambda _: done.set())
    with trio.CancelScope(shield=True):
        await done.wait()
    return task.result()
