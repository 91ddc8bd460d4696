"""A program that the lab talks to through its standard input and output."""

import contextlib
import os
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import trio
from trio.lowlevel import FdStream


@dataclass(frozen=True)
class Running:
    input: FdStream
    output: FdStream
    process: "subprocess.Popen[bytes]"

    async def exit_code(self) -> int:
        return await trio.to_thread.run_sync(self.process.wait, abandon_on_cancel=True)


@dataclass(frozen=True)
class Program:
    argv: Sequence[str]
    env: Mapping[str, str]
    cwd: Path
    log: Path

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Running]:
        """Run it meanwhile. trio would start it from a passing thread, and a sandbox ends with its starting thread."""
        (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
        async with FdStream(to_it) as writing, FdStream(from_it) as reading:
            with self.log.open("ab") as log, open(its_input, "rb") as stdin, open(its_output, "wb") as stdout:
                process = subprocess.Popen(
                    self.argv, env=self.env, cwd=self.cwd, stdin=stdin, stdout=stdout, stderr=log
                )
            running = Running(writing, reading, process)
            try:
                yield running
            finally:
                process.kill()
                with trio.CancelScope(shield=True):
                    await running.exit_code()
