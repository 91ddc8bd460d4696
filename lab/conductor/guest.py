"""Runs trio as a guest on the asyncio loop that serves the aiohttp peers: one thread, so one total order."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import trio

T = TypeVar("T")


def run_as_guest(main: Callable[[], Awaitable[None]], *, stop_fd: int | None = None) -> bool:
    """False if it was cut short: by SIGINT, by SIGTERM or by `stop_fd` becoming readable. It cleans up even so."""

    async def host() -> bool:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[Any] = loop.create_future()
        scope = trio.CancelScope()

        async def guest() -> None:
            with scope:
                await main()

        def stop() -> None:
            scope.cancel()
            if stop_fd is not None:
                loop.remove_reader(stop_fd)

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)
        trio.lowlevel.start_guest_run(
            guest,
            run_sync_soon_threadsafe=loop.call_soon_threadsafe,
            run_sync_soon_not_threadsafe=loop.call_soon,
            done_callback=outcome.set_result,
            host_uses_signal_set_wakeup_fd=True,
        )
        if stop_fd is not None:
            loop.add_reader(stop_fd, stop)
        (await outcome).unwrap()
        return not scope.cancelled_caught

    return asyncio.run(host())


async def on_asyncio(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a short asyncio coroutine to its end from a trio task, even one that has been cancelled."""
    task, done = asyncio.get_running_loop().create_task(coroutine), trio.Event()
    task.add_done_callback(lambda _: done.set())
    with trio.CancelScope(shield=True):
        await done.wait()
    return task.result()
