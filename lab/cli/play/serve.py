"""`serve`."""

import asyncio
import contextlib
import os
import signal
import socket
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import uvloop

from lab.agents.features import declared_by_nobody
from lab.agents.registry import adapter
from lab.cli.destinations import RECORDED, writing
from lab.cli.options import upstream
from lab.cli.output import print_json
from lab.conductor.serving.provider_alone import Served
from lab.conductor.serving.servable import check_servable, named_dialect
from lab.errors import InputError
from lab.history.journal import Journal
from lab.history.records import RunBegan, RunEnded
from lab.history.store import Store
from lab.history.text import clean, read_text, write_json
from lab.hosts.scratch import scratch_folder
from lab.plugins import NO_ADAPTER
from lab.report.page import write_pages
from lab.report.terminal import console, print_run
from lab.report.text import inert
from lab.runner.judging import judge_run
from lab.schedule.document import MAX_FILE_BYTES
from lab.schedule.model import Schedule
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts, own_contracts
from lab.verdicts.results import EXIT_CODES, verdict_of
from lab.verdicts.standings import standings
from peers.http import HttpServer
from peers.provider.script import Upstream

_MOST_REQUEST_BYTES = 2**28


def serve(arguments: Namespace) -> int:
    file = Path(arguments.file)
    text = read_text(file, MAX_FILE_BYTES)
    schedule = parse_schedule(text, origin=str(file), contracts=contracts(), needs_steps=False)
    check_servable(text, schedule, str(file))
    live = upstream(arguments)
    if arguments.record and not live:
        raise InputError("--record goes with --upstream")
    with _store(arguments.store) as store:
        return _serve_and_judge(arguments, text, schedule, live, store)


@contextlib.contextmanager
def _store(path: str) -> Iterator[Store]:
    """Yield the store, or else a temporary one: `serve` is often started where nothing can be written."""
    with contextlib.ExitStack() as stack:
        try:
            (store := Store(Path(path))).create()
        except InputError as error:
            stack.callback(_say, f"The run was not kept: {error}")
            (store := Store(stack.enter_context(scratch_folder()))).create()
        yield store


def _serve_and_judge(arguments: Namespace, text: str, schedule: Schedule, live: Upstream | None, store: Store) -> int:
    with contextlib.ExitStack() as stack:
        copy, recording = (_open(stack, name) for name in (arguments.journal, arguments.record))
        listener = stack.enter_context(_listen(arguments.port))
        (folder := store.new_run()).schedule.write_text(text, encoding="utf-8")
        journal = stack.enter_context(contextlib.closing(Journal(folder.journal, keep=False)))
        journal.append(_beginning(arguments.file, schedule))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        dialect = named_dialect(text, schedule)
        served = Served(schedule, adapter(), url, dialect=dialect, upstream=live, journal=journal, copy=copy, say=_say)
        uvloop.run(_serve(served, listener, url))
        journal.copy = None
        served.finish()
        journal.append(RunEnded())
        if served.live and recording:
            recording.truncate(0)
            recording.write((RECORDED + served.live.recording(text)).encode())
    write_json(folder.result, run := judge_run(folder))
    write_pages([run])
    verdict = verdict_of(failed=bool(served.violations) or run.verdict == "fail", blocked=run.is_blocked)
    code = EXIT_CODES[verdict]
    if arguments.json:
        said = {"verdict": verdict, "exit_code": code, "violations": served.violations, "blocked": run.reasons}
        print_json(said, guarantees=standings([run]), runs=[run])
    else:
        print_run(console(), [run], with_passed=arguments.verbose)
    return code


def _beginning(scenario: str, schedule: Schedule) -> RunBegan:
    return RunBegan(
        scenario=clean(scenario),
        target="served",
        baseline="",
        exercises=schedule.exercises,
        started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        adapter=NO_ADAPTER,
        declared=declared_by_nobody(adapter()),
        own_contracts=own_contracts(),
    )


def _say(news: str) -> None:
    print(inert(news), file=sys.stderr, flush=True)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None


def _open(stack: contextlib.ExitStack, name: str | None) -> BinaryIO | None:
    with writing(name):
        return stack.enter_context(open(name, "ab")) if name else None


async def _serve(served: Served, listener: socket.socket, url: str) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    server = HttpServer(served.answer, most_bytes=_MOST_REQUEST_BYTES)
    await server.open(listener)
    try:
        _say(f"Serving on {url} until Ctrl-C")
        await stopped.wait()
    finally:
        await server.close()
