"""Local worker processes, each playing one run at a time."""

import contextlib
import os
import select
import selectors
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import msgspec
import psutil

from lab.agents.confining import needed_folders
from lab.history.room import TO_BEGIN, shortage
from lab.history.store import RunFolder, Store
from lab.history.text import encode_json
from lab.hosts.confining.files import copy_plain_files
from lab.hosts.confining.sandbox import INSIDE, PROGRAM, Sandbox, installation, own_code
from lab.hosts.layout import IMPORT_ROOT, PREFIX
from lab.hosts.scratch import scratch_folder
from lab.runner.job import WITH_MCP, WORKER, Job
from lab.runner.judging import judge_run
from lab.schedule.catalog import SHIPPED
from lab.verdicts.results import RunResult

_BYTES_PER_WORKER = 2**30
_WIND_DOWN_S = 60


def _argv(module: str) -> list[str]:
    boot = f"import sys; sys.path.insert(0, sys.argv[1]); from {PREFIX}lab.runner.{module} import main; main()"
    return [sys.executable, "-P", "-c", boot, str(IMPORT_ROOT)]


def _wind_down(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_WIND_DOWN_S)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def default_jobs(*, often_waits: bool = False) -> int:
    """Return what the machine can carry: a core and a gigabyte for each.

    Two go on each core if a run often waits, as for a lease to lapse or for a small agent to retry.
    """
    cores = len(os.sched_getaffinity(0))
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    return max(1, min(cores * 2 if often_waits else cores, psutil.virtual_memory().available // _BYTES_PER_WORKER))


class _Worker:
    def __init__(self, jobs: IO[bytes], results: IO[bytes]) -> None:
        self.input, self.output = jobs, results
        self.folder: RunFolder | None = None

    @property
    def has_ended(self) -> bool:
        """Return whether an idle worker has exited. It writes nothing, so anything readable is its output's end."""
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        return not self.folder and bool(poll.poll(0))

    def give(self, job: Job) -> None:
        self.folder = RunFolder(Path(job.folder))
        with contextlib.suppress(BrokenPipeError):
            self.input.write(encode_json(job) + b"\n")
            self.input.flush()

    def take(self) -> RunResult:
        """Return the run's result. If the worker died, what its journal holds is judged here."""
        assert self.folder
        line = self.output.readline()
        self._collect(self.folder)
        result = msgspec.json.decode(line, type=RunResult) if line.endswith(b"\n") else judge_run(self.folder)
        self.folder = None
        return result

    def _collect(self, folder: RunFolder) -> None:
        """Do nothing: a local worker writes straight to the store."""

    def wait(self) -> None:
        """Do nothing: the spawner waits for its workers."""

    def stop(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.input.close()


class _Spawner:
    """The process that forks the workers. It has its own session, so Ctrl-C reaches only the command."""

    def __init__(self) -> None:
        self._orders, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                _argv("spawner"), stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
            )

    def spawn(self, order: bytes) -> _Worker:
        (its_input, jobs), (results, its_output) = os.pipe(), os.pipe()
        with contextlib.suppress(ConnectionError):  # the worker then seems to have died at once
            socket.send_fds(self._orders, [order], [its_input, its_output])
        os.close(its_input)
        os.close(its_output)
        return _Worker(os.fdopen(jobs, "wb"), os.fdopen(results, "rb"))

    def close(self) -> None:
        self._orders.close()
        _wind_down(self.process)


class _ConfinedWorker(_Worker):
    """A worker for one run, on a loopback of its own.

    It reads files that the server wrote, so it too must see no secret and no other run: its folder is a temporary one,
    from which only plain files are copied to the store.
    """

    def __init__(self, job: Job) -> None:
        self._stack = contextlib.ExitStack()
        self._outbox = self._stack.enter_context(scratch_folder()) / "run"
        self._outbox.mkdir()
        reads = [*own_code(), SHIPPED, Path(sys.prefix), *installation(shutil.which(PROGRAM) or PROGRAM)]
        reads += needed_folders(job.provisions.targets.values(), job.provisions.clients.values())
        sandbox = Sandbox(reads=reads, writes={Path(job.folder): self._outbox}, own_network=True, own_processes=False)
        self._process = subprocess.Popen(
            sandbox.wrap(_argv("worker")),
            env={"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", INSIDE: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        super().__init__(self._process.stdin, self._process.stdout)

    def wait(self) -> None:
        _wind_down(self._process)

    def _collect(self, folder: RunFolder) -> None:
        self.stop()
        self.wait()
        with self._stack:
            copy_plain_files(self._outbox, folder.path)


class Pool:
    """A set of workers, which start as they are needed."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []
        self._spawners: list[_Spawner] = []

    def warm_up(self) -> None:
        """Have the workers load while the fork server does, which keeps only one core busy."""
        if not self._workers:
            self._workers.append(self._spawn(WITH_MCP if self._size > 1 else WORKER))

    def _spawn(self, order: bytes) -> _Worker:
        if not self._spawners or self._spawners[-1].process.poll() is not None:
            self._spawners.append(_Spawner())
        return self._spawners[-1].spawn(order)

    def _idle_worker(self, job: Job) -> _Worker:
        for dead in [each for each in self._workers if each.has_ended]:
            self._workers.remove(dead)
            dead.stop()
            dead.output.close()
        if all(each.folder for each in self._workers):
            self._workers.append(_ConfinedWorker(job) if job.provisions.confined else self._spawn(WORKER))
        return next(each for each in self._workers if not each.folder)

    def play(
        self, jobs: Iterable[Job], store: Store, on_start: Callable[[Job], None], on_result: Callable[[RunResult], None]
    ) -> None:
        """Play the jobs. On Ctrl-C, stop the runs under way and give their results before raising it again."""
        waiting = iter(jobs)
        try:
            while True:
                while len(self._under_way()) < self._size and (job := next(waiting, None)):
                    if shortage(store.path, TO_BEGIN):
                        self._finish(on_result)  # which may free some room
                        store.check_room()
                    job = msgspec.structs.replace(job, folder=str(store.new_run().path))
                    self._idle_worker(job).give(job)
                    on_start(job)
                if not (busy := self._under_way()):
                    return
                with selectors.DefaultSelector() as selector:
                    for worker in busy:
                        selector.register(worker.output, selectors.EVENT_READ, worker)
                    for key, _ in selector.select():
                        on_result(key.data.take())
        except KeyboardInterrupt:
            for worker in self._workers:
                worker.stop()
            self._finish(on_result)
            raise

    def _under_way(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.folder]

    def _finish(self, on_result: Callable[[RunResult], None]) -> None:
        for worker in self._under_way():
            on_result(worker.take())

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for spawner in self._spawners:
            spawner.close()
        for worker in self._workers:
            worker.wait()
            worker.output.close()
        self._workers, self._spawners = [], []
