"""The repair brief of a finding: all that someone needs to start on a fix, in Markdown and in JSON."""

import json
import shlex
from pathlib import Path

import msgspec
from msgspec import Struct

from lab.agents.optional.details import Project, details
from lab.agents.registry import adapter
from lab.explore.shrink import shown
from lab.history.store import RunFolder
from lab.history.text import encode_json
from lab.history.tracebacks import last_traceback
from lab.report.markdown import block, escaped, table
from lab.report.terminal import plugin_options
from lab.report.timeline import timeline
from lab.runner.judging import load
from lab.schedule.catalog import Scenario
from lab.verdicts.contracts import contracts
from lab.verdicts.findings import Finding, Reproduction
from lab.verdicts.promises import promises_in
from lab.verdicts.results import FORMAT, RunResult

_MOST_STORY_LINES = 80


class Moment(Struct, frozen=True):
    seq: int
    t: float
    lane: str
    text: str
    evidence: bool


class Brief(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    signature: str
    contract: str
    code: str
    message: str
    requirement: str
    promised: str
    exception: str | None
    target: str
    packages: dict[str, dict[str, str]]  # by server
    seed: int | None
    reproduction: Reproduction | None
    schedule: str
    run: str
    story: list[Moment]
    traceback: str | None
    reproduce: str
    verify: str


def write_brief(folder: Path, finding: Finding, scenario: Scenario, run: RunResult, seed: int | None) -> None:
    stored, file = RunFolder(Path(run.dir)), folder / "schedule.yaml"
    violation, contract = shown(run, finding.signature), contracts()[finding.contract]
    assert violation
    history = load(stored)[1]
    lines = [
        each for each in timeline(history) if each.seq in violation.evidence or not (each.minor or each.lane == "step")
    ]
    lines = [each for each in lines if each.seq <= max(violation.evidence)]
    lines = [e for n, e in enumerate(lines) if e.seq in violation.evidence or n >= len(lines) - _MOST_STORY_LINES]
    logs = (stored.server_log(name) for name in scenario.schedule.servers)
    tracebacks = (last_traceback(log.read_text(errors="replace")) for log in logs if log.exists())
    command = ["faultlab", "run", str(file), "--contract", finding.contract, "--code", finding.code, "--stock"]
    command += plugin_options(run)
    command += ["--control", run.control] if run.control else []
    command += ["--baseline", run.compared_with] if run.compared_with else []
    brief = Brief(
        signature=finding.signature,
        contract=contract.id,
        code=finding.code,
        message=violation.message,
        requirement=contract.requirement,
        promised=(not violation.unpromised and promises_in(adapter().data).where(contract)) or "Nowhere.",
        exception=finding.exception,
        target=run.target,
        packages={name: each["packages"] for name, each in json.loads(stored.target.read_bytes())["servers"].items()},
        seed=seed,
        reproduction=finding.reproduction,
        schedule=str(file),
        run=run.dir,
        story=[Moment(e.seq, e.t, e.lane, e.text.rstrip(), e.seq in violation.evidence) for e in lines],
        traceback=next(filter(None, tracebacks), None),
        reproduce=shlex.join([*command, "--target", run.target]),
        verify=shlex.join([*command, "--repeat", "3", "--target", "PATH/TO/FIXED/SOURCE"]),
    )
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(scenario.text, encoding="utf-8")
    (folder / "brief.json").write_bytes(msgspec.json.format(encode_json(brief)) + b"\n")
    (folder / "brief.md").write_text(_markdown(brief, scenario.text), encoding="utf-8")
    finding.schedule, finding.brief = str(file), str(folder / "brief.md")


def _markdown(brief: Brief, schedule: str) -> str:
    packages = next(iter(brief.packages.values()))
    chief = [
        f"{name} {version}"
        for name, version in packages.items()
        if name in (*(details(adapter(), Project).main_packages or packages), "commit", "image")
    ]
    tried = brief.reproduction
    facts = {
        "Signature": brief.signature,
        "Requirement": brief.requirement,
        "Promised in": brief.promised,
        "Known as": brief.exception,
        "Target": f"{brief.target} ({', '.join(chief)}; brief.json has all packages)",
        "Seed": None if brief.seed is None else str(brief.seed),
        "Reproduced": tried and f"{tried.shown} of {tried.attempts} times. {tried.why}",
        "Run": brief.run,
    }
    story = [(f"{e.seq}{' (evidence)' * e.evidence}", f"{e.t:.3f}", e.lane, e.text) for e in brief.story]
    sections = [
        f"# {brief.contract}: {brief.code}",
        escaped(brief.message),
        table(("", ""), [(name, value) for name, value in facts.items() if value]),
        "## Schedule",
        block(schedule, "yaml"),
        block(brief.reproduce, "sh"),
        "## What happened",
        table(("Record", "Seconds", "Who", "What"), story),
        *(("## The server's last traceback", block(brief.traceback)) if brief.traceback else ()),
        "## Is it fixed?",
        block(brief.verify, "sh"),
        "Exit code 0 means that the contract was put to the test, and this violation is gone. With 1 it is still "
        "there. With 3 the runs proved nothing.",
    ]
    return "\n\n".join(sections) + "\n"
