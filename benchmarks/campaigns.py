"""A second worker's gain, and the cost of triage and the report as a store grows."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from harness import ROOT
from msgspec import structs

from lab.campaign import ledger, pages, summary
from lab.campaign.roster import Item
from lab.history.store import Store
from lab.history.text import write_json
from lab.report.junit import junit_xml
from lab.runner.judging import stored_result
from lab.verdicts.outcome import outcome_of

LEAST_GAIN, MOST_GROWTH, REPEAT = 1.6, 15, 8


def throughput(folder, jobs):
    """Runs a minute from the first run's start to the last one's end, and the busy share of the machine."""
    (folder / "c.yaml").write_text(f"scenarios: [delivery/one-turn, crash/approved-action]\nrepeat: {REPEAT}")
    argv = [
        sys.executable,
        ROOT / "faultlab.py",
        "campaign",
        "c.yaml",
        "--jobs",
        str(jobs),
        "--store",
        str(jobs),
        "--json",
    ]
    psutil.cpu_percent()
    runs = json.loads(subprocess.run(argv, cwd=folder, capture_output=True).stdout)["runs"]
    first = min(Path(run["dir"], "schedule.yaml").stat().st_mtime for run in runs)
    last = max(Path(run["dir"], "result.json").stat().st_mtime for run in runs)
    return 60 * len(runs) / (last - first), psutil.cpu_percent()


def report_s(folder, real, count):
    """Real results, stored over and over."""
    (store := Store(folder / f"many{count}")).create()
    header = ledger.Header(name="c", about="", targets=("1.58.2",), baseline=None, stock=False, budget_s=None)
    items = [
        Item(id=str(n), kind="scenario", name=f"s{n}", target="1.58.2", text=f"schedule {n}") for n in range(count)
    ]
    campaign, lines = ledger.Ledger.create(store, header, items), []
    for number, item in enumerate(items):
        (run := store.run(f"run{number}")).path.mkdir()
        write_json(run.result, structs.replace(real[number % len(real)], id=run.id))
        lines.append(json.dumps({"item": item.id, "run": run.id, "done": True}))
    (campaign.path / "progress.jsonl").write_text("\n".join(lines))

    def once():
        began = time.process_time()
        results = summary.played(campaign)
        found = summary.summarise(campaign, results, {}, [], strict=False)
        pages.as_html(found), pages.as_markdown(found), write_json(campaign.report, found)
        junit_xml(outcome_of([run for _, run in results], strict=False), strict=False)
        assert found.findings[0].shown == count // 2
        return time.process_time() - began

    return min(once() for _ in range(3))


def main():
    with tempfile.TemporaryDirectory() as name:
        (one, _), (two, busy) = (throughput(Path(name), jobs) for jobs in (1, 2))
        print(
            f"{one:.0f} runs a minute with one worker, {two:.0f} with two: x{two / one:.2f}; "
            f"the machine was {busy:.0f}% busy"
        )
        runs = list(map(stored_result, Store(Path(name, "1")).runs()))
        small, large = (report_s(Path(name), [runs[0], runs[-1]], count) for count in (1000, 10_000))
        print(f"triage and report: {small:.2f} s for 1,000 runs, {large:.2f} s for 10,000: x{large / small:.1f}")
    return 0 if two / one >= LEAST_GAIN and large / small <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
