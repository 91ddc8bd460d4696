"""`serve`."""

import asyncio
import contextlib
import json
import signal
import sys
from argparse import Namespace
from pathlib import Path
from typing import BinaryIO

from aiohttp import web

from lab.cli.options import upstream
from lab.conductor.serving import Served
from lab.errors import InputError
from lab.history.text import read_text
from lab.report.text import inert
from lab.schedule.catalog import shipped
from lab.schedule.document import MAX_FILE_BYTES
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.results import FORMAT, verdict_of


def serve(arguments: Namespace) -> int:
    file = shipped().get(arguments.file, Path(arguments.file))
    text = read_text(file, MAX_FILE_BYTES)
    schedule = parse_schedule(text, origin=str(file), contracts=contracts(), needs_steps=False)
    live = upstream(arguments)
    if arguments.record and not live:
        raise InputError("--record goes with --upstream")
    with contextlib.ExitStack() as stack:
        journal, recording = (_open(stack, name) for name in (arguments.journal, arguments.record))
        served = Served(schedule, live, journal, lambda news: print(inert(news), file=sys.stderr, flush=True))
        asyncio.run(_serve(served, arguments.port))
        if served.live and recording:
            recording.truncate(0)
            recording.write(served.live.recording(text).encode())
    verdict = verdict_of(failed=bool(served.violations), blocked=bool(served.blocked))
    code = {"pass": 0, "fail": 1, "blocked": 3}[verdict]
    if arguments.json:
        said = {"verdict": verdict, "exit_code": code, "violations": served.violations, "blocked": served.blocked}
        print(json.dumps({"format": FORMAT, **said}))
    return code


def _open(stack: contextlib.ExitStack, name: str | None) -> BinaryIO | None:
    try:
        return stack.enter_context(open(name, "ab")) if name else None
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None


async def _serve(served: Served, port: int) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    runner = web.AppRunner(served.application(), handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
        served.sink.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        print(f"Serving on {served.sink.url} until Ctrl-C", file=sys.stderr, flush=True)
        await stopped.wait()
    finally:
        await runner.cleanup()
