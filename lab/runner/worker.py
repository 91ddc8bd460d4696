"""A worker process: reads jobs on standard input, one a line, and answers each with its result.

It stops, in mid-run if need be, when its input ends: so it cannot outlast the command that started it.
"""

import os
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import structlog

from lab.conductor.conduct import conduct
from lab.conductor.setup import Setup
from lab.history.journal import Journal
from lab.history.store import RunFolder
from lab.history.text import encode_json, write_json
from lab.runner.job import Job
from lab.runner.judging import judge_run
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.results import RunResult


def play(job: Job, *, stop_fd: int | None = None) -> RunResult:
    folder = RunFolder(Path(job.folder))
    journal = Journal(folder.journal)
    journal.append(msgspec.structs.replace(job.began, started_at=datetime.now(UTC).isoformat(timespec="milliseconds")))
    folder.schedule.write_text(job.text, encoding="utf-8")
    resolved = {name: {"target": each.label, "packages": each.packages} for name, each in job.targets.items()}
    clients = [each.label for each in job.clients.values()]
    write_json(folder.target, {"format": 1, "build": job.build, "servers": resolved, "clients": clients})
    schedule = parse_schedule(job.text, origin=job.began.scenario, contracts=contracts())
    setup = Setup(
        schedule=schedule,
        folder=folder,
        targets=job.targets,
        fork_servers=job.fork_servers,
        control=job.began.control,
        toxiproxy=job.toxiproxy,
        probe=job.probe,
        upstream=job.upstream,
        clients=job.clients,
        api_baseline=job.api_baseline,
        confined=job.confined,
    )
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
        conduct(setup, journal, stop_fd=stop_fd)
    journal.close()
    result = judge_run(folder)
    write_json(folder.result, result)
    if result.verdict == "pass":
        shutil.rmtree(folder.storage, ignore_errors=True)
    return result


def main() -> None:
    try:
        for line in sys.stdin.buffer:
            result = play(msgspec.json.decode(line, type=Job), stop_fd=sys.stdin.fileno())
            sys.stdout.buffer.write(encode_json(result) + b"\n")
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        os._exit(0)
    except OSError as error:
        sys.exit(f"faultlab: a worker cannot go on: {error}")
