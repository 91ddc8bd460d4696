"""A server as a local process under a keeper: forked, started afresh, or confined."""

import contextlib
import json
import signal
from collections.abc import AsyncGenerator, Callable
from pathlib import Path
from typing import Any

import psutil
import trio

from lab.errors import Blocked
from lab.hosts.confining.enclosure import Enclosure
from lab.hosts.processes.family import descendants
from lab.hosts.processes.fork_server import reach
from lab.hosts.processes.launch import Launch, order, spawn_keeper
from lab.hosts.scratch import end_marked

_SWEEP_WITHIN_S = 20
_BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError)


class ProcessHost:
    def __init__(
        self,
        *,
        scratch: Path,
        fork_server: str | None,
        on_exit: Callable[[int | None], None],
        enclosure: Enclosure | None = None,
    ) -> None:
        self._enclosure = enclosure
        self._scratch, self._fork_server, self._on_exit = scratch, fork_server, on_exit
        self._tell_started, self._started = trio.open_memory_channel[dict[str, Any]](1)
        self._sending = trio.Lock()
        self._keeper_pid = 0
        self._piped = self._group = False

    @property
    def can_fork(self) -> bool:
        return self._fork_server is not None

    async def run(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        keeper, connection = None, self._enclosure.keeper() if self._enclosure else reach(self._fork_server)
        if connection is None:
            self._fork_server = None
            keeper, connection = spawn_keeper()
        self._stream = trio.SocketStream(trio.socket.from_stdlib_socket(connection))
        try:
            async with contextlib.aclosing(self._reports()) as reports:
                async for report in reports:
                    if "keeper" in report:
                        self._keeper_pid = self._outside(report["keeper"])
                        task_status.started()
                    elif "exited" in report:
                        self._on_exit(report["exited"])
                    else:
                        self._tell_started.send_nowait(report)
            end_marked(self._scratch)  # only a keeper that was killed hangs up first
            self._tell_started.close()
            self._on_exit(None)
        finally:
            with trio.move_on_after(_SWEEP_WITHIN_S, shield=True), contextlib.suppress(*_BROKEN):
                await self._stream.send_all(order(scratch=None))
                await self._stream.send_eof()
                async for _ in self._stream:  # it hangs up once nothing is left
                    pass
            self._stream.socket.close()
            if keeper:
                keeper.wait()

    async def start(self, launch: Launch, *, fork: bool) -> int:
        self._piped, self._group = bool(launch.pipe), launch.group
        await self._send(launch.order(self._scratch, warm=fork))
        try:
            report = await self._started.receive()
        except trio.EndOfChannel:
            raise Blocked("the server's keeper was killed") from None
        if "error" in report:
            raise Blocked(report["error"])
        return self._outside(report["started"])

    def _outside(self, pid: int) -> int:
        return self._enclosure.outside_pid(pid) if self._enclosure else pid

    async def signal(self, number: signal.Signals) -> None:
        """Signal the server. An agent on a pipe may be a launcher and its child, so its group is killed or frozen."""
        await self._send(order(signal=int(number), group=self._group or (self._piped and number != signal.SIGTERM)))

    def processes(self) -> list[psutil.Process]:
        return descendants(self._keeper_pid)

    async def _send(self, line: bytes) -> None:
        async with self._sending:
            with contextlib.suppress(*_BROKEN):
                await self._stream.send_all(line)

    async def _reports(self) -> AsyncGenerator[dict[str, Any], None]:
        unread = b""
        with contextlib.suppress(*_BROKEN):
            async for data in self._stream:
                *lines, unread = (unread + data).split(b"\n")
                for line in lines:
                    yield json.loads(line)
