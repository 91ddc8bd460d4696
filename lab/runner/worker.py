"""A worker process: reads jobs on standard input, one a line, and answers each with its result.

It stops, in mid-run if need be, when its input ends: so it cannot outlast the command that started it.
"""

import contextlib
import gc
import os
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import structlog

from lab.agents.optional.storage import Storage
from lab.agents.registry import adapter
from lab.conductor.conduct import conduct
from lab.conductor.setup import Setup
from lab.errors import InputError
from lab.history.journal import Journal
from lab.history.records import Obstructed, RunEnded
from lab.history.store import RunFolder
from lab.history.text import encode_json, write_json
from lab.plugins import using
from lab.runner.job import Job
from lab.runner.judging import judge_run
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.results import RunResult

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # by default, it would go through all that is imported again and again


def play(job: Job, *, stop_fd: int | None = None) -> RunResult:
    folder = RunFolder(Path(job.folder))
    journal = Journal(folder.journal)
    journal.append(msgspec.structs.replace(job.began, started_at=datetime.now(UTC).isoformat(timespec="milliseconds")))
    folder.schedule.write_text(job.text, encoding="utf-8")
    resolved = {
        name: {"target": each.label, "packages": each.packages} for name, each in job.provisions.targets.items()
    }
    clients = [client.label for client in job.provisions.clients.values()]
    described = {"format": 1, "build": job.build, "servers": resolved, "clients": clients}
    write_json(folder.target, described | {"played_as": job.played_as, "folders": _folders(job)})
    with folder.lab_log.open("a") as log:
        structlog.configure(
            processors=[
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper("iso"),
                structlog.processors.JSONRenderer(),
            ],
            logger_factory=structlog.WriteLoggerFactory(log),
        )
        structlog.get_logger().info("playing", scenario=job.began.scenario, worker=os.getpid())
        if job.refusal:
            journal.append(Obstructed(job.refusal))
            journal.append(RunEnded())
        else:
            conduct(_setup(job, folder), journal, stop_fd=stop_fd)
    journal.close()
    result = judge_run(folder)
    write_json(folder.result, result)
    if result.verdict == "pass":
        shutil.rmtree(folder.storage, ignore_errors=True)
    return result


def _folders(job: Job) -> list[str]:
    """Return where the agent is installed. Its errors and its prompts may name these folders."""
    targets = job.provisions.targets.values()
    found = {each.code for each in targets} | {str(Path(each.python).parent.parent) for each in targets}
    found |= {str(job.plugins.agent_file.parent)} if job.plugins.agent_file else set()
    return sorted(each for each in found if each.count("/") > 1)


def _setup(job: Job, folder: RunFolder) -> Setup:
    return Setup(
        schedule=parse_schedule(job.text, origin=job.began.scenario, contracts=contracts()),
        folder=folder,
        adapter=(chosen := adapter()),
        storage=chosen if isinstance(chosen, Storage) else None,
        **msgspec.structs.asdict(job.provisions),
    )


def prepare() -> None:
    """Read what most runs need, before workers are forked. Whatever is wrong with it is reported by a run."""
    with contextlib.suppress(InputError):
        adapter()
        contracts()


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a plug-in prints is no answer
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        for line in sys.stdin.buffer:
            job = msgspec.json.decode(line, type=Job)
            with using(job.plugins):
                result = play(job, stop_fd=sys.stdin.fileno())
            answers.write(encode_json(result) + b"\n")
            answers.flush()
    except BrokenPipeError:
        os._exit(0)
    except (OSError, InputError) as error:
        sys.exit(f"faultlab: a worker cannot go on: {error}")
