"""Local worker processes, each playing one run at a time."""

import contextlib
import os
import selectors
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import psutil

from lab.history.store import RunFolder, Store
from lab.history.text import encode_json
from lab.runner.job import Job
from lab.runner.judging import judge_run
from lab.verdicts.results import RunResult

_BYTES_PER_WORKER = 2**30
_WIND_DOWN_S = 60
_ROOT = str(Path(__file__).resolve().parents[2])
_BOOT = "import sys; sys.path.insert(0, sys.argv[1]); from lab.runner.worker import main; main()"


def default_jobs() -> int:
    """What the machine can carry: a core and a gigabyte for each."""
    cores = len(os.sched_getaffinity(0))
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    return max(1, min(cores, psutil.virtual_memory().available // _BYTES_PER_WORKER))


class _Worker:
    def __init__(self) -> None:
        # In a session of its own: Ctrl-C reaches only the command, which then winds its workers down.
        argv = [sys.executable, "-P", "-c", _BOOT, _ROOT]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.folder: RunFolder | None = None

    def give(self, job: Job) -> None:
        self.folder = RunFolder(Path(job.folder))
        with contextlib.suppress(BrokenPipeError):
            self.input.write(encode_json(job) + b"\n")
            self.input.flush()

    def take(self) -> RunResult:
        """If the worker died, what its journal holds is judged here."""
        assert self.folder
        line = self.output.readline()
        if not line.endswith(b"\n"):
            self.process.wait()
        result = msgspec.json.decode(line, type=RunResult) if line.endswith(b"\n") else judge_run(self.folder)
        self.folder = None
        return result

    def stop(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.input.close()

    def wait(self) -> None:
        try:
            self.process.wait(_WIND_DOWN_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Pool:
    """Workers start as they are needed."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []

    def warm_up(self) -> None:
        """Have the first worker load while the fork server does."""
        self._workers = self._workers or [_Worker()]

    def _idle_worker(self) -> _Worker:
        for dead in [each for each in self._workers if not each.folder and each.process.poll() is not None]:
            self._workers.remove(dead)
            dead.stop()
            dead.output.close()
        if all(each.folder for each in self._workers):
            self._workers.append(_Worker())
        return next(each for each in self._workers if not each.folder)

    def play(
        self, jobs: Iterable[Job], store: Store, on_start: Callable[[Job], None], on_result: Callable[[RunResult], None]
    ) -> None:
        """On Ctrl-C the runs under way are stopped, and their results given, before it is raised again."""
        waiting = iter(jobs)
        try:
            while True:
                while sum(bool(each.folder) for each in self._workers) < self._size and (job := next(waiting, None)):
                    job = msgspec.structs.replace(job, folder=str(store.new_run().path))
                    self._idle_worker().give(job)
                    on_start(job)
                if not (busy := [worker for worker in self._workers if worker.folder]):
                    return
                with selectors.DefaultSelector() as selector:
                    for worker in busy:
                        selector.register(worker.output, selectors.EVENT_READ, worker)
                    for key, _ in selector.select():
                        on_result(key.data.take())
        except KeyboardInterrupt:
            for worker in self._workers:
                worker.stop()
            for worker in filter(lambda each: each.folder, self._workers):
                on_result(worker.take())
            raise

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.wait()
            worker.output.close()
