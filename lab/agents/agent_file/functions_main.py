"""Calls an agent's functions, plain, async or generators, for `turns_main.py`. It has only the standard library.

A function runs on the main thread, as it would in a script, since what its module has opened may be bound to that.
Only a plain function that overlaps another gets a thread of its own, as it would in a web server.
"""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import pkgutil
import queue
import socket
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class Functions:
    def __init__(self, names: list[str]) -> None:
        self._functions = {name: pkgutil.resolve_name(name) for name in names}
        self._is_async = any(
            inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each) for each in self._functions.values()
        )
        self._loop = asyncio.new_event_loop()
        self._for_main: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._main_is_busy = threading.Lock()
        self._tasks: dict[Any, Future[None]] = {}  # by turn

    def serve(self, listener: socket.socket, next_turn: Callable[[socket.socket], Any]) -> None:
        def accept() -> None:
            while True:
                _in_a_thread(self._attend, next_turn(listener))

        _in_a_thread(accept)
        if self._is_async:
            asyncio.set_event_loop(self._loop)
            self._loop.run_forever()
        _in_a_thread(self._loop.run_forever)
        while True:
            self._call(self._for_main.get(), self._main_is_busy.release)

    def _attend(self, turn: Any) -> None:
        if not self._is_async and self._main_is_busy.acquire(blocking=False):
            self._for_main.put(turn)
        else:
            _in_a_thread(self._call, turn, lambda: None)
        with turn.connection, contextlib.suppress(OSError):
            turn.connection.recv(1)
        turn.hung_up = True
        if task := self._tasks.pop(turn, None):
            task.cancel()

    def _call(self, turn: Any, done: Callable[[], None]) -> None:
        error = ""
        try:
            result = self._functions[turn.order["call"]](*turn.order["args"], **turn.order["kwargs"])
            if inspect.isawaitable(result) or inspect.isasyncgen(result):
                self._tasks[turn] = asyncio.run_coroutine_threadsafe(_await(result, turn), self._loop)
                return
            for piece in result if inspect.isgenerator(result) else [result]:
                if turn.hung_up:
                    break
                turn.say(out=_as_text(piece))
            result = None  # which closes a generator
        except (Exception, SystemExit) as raised:
            error = _report(raised)
        finally:
            done()
        turn.end(error)


async def _await(result: Any, turn: Any) -> None:
    try:
        if inspect.isawaitable(result):
            result = await result
        if inspect.isasyncgen(result):
            async for piece in result:
                turn.say(out=_as_text(piece))
        else:
            turn.say(out=_as_text(result))
    except (Exception, SystemExit, asyncio.CancelledError) as raised:
        turn.end(_report(raised))
    else:
        turn.end("")


def _in_a_thread(function: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _as_text(value: object) -> str:
    """Return a text as it is, and anything else as a line of JSON."""
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, default=lambda each: getattr(each, "__dict__", None) or str(each)) + "\n"
    except (TypeError, ValueError, RecursionError):
        return f"{value!r}\n"


def _report(error: BaseException) -> str:
    traceback.print_exc()
    return "".join(traceback.format_exception_only(type(error), error)).strip()
