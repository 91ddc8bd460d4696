"""How soon `run --watch` gives a verdict after an edit, beside a stock run and a warm one."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import ROOT, faultlab_run, verdicts

sys.path.insert(0, str(ROOT))
import faultlab
from tests.packs.admission.sources import release_source
from tests.support import watching

ROUNDS, MOST_OF_STOCK, MOST_OF_WARM = 5, 0.4, 1.3


def after_edit(watch, file):
    """From saving the file to the line of counts."""
    with file.open("a") as out:
        out.write(f"# {time.time()}\n")
    began = time.monotonic()
    watch.until("(exit code")
    seconds = time.monotonic() - began
    watch.until("Watching")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = shutil.copytree(release_source(), folder / "source")
        schedule = Path(shutil.copy(ROOT / "scenarios/crash/approved-action.yaml", folder))
        module = source / "openhands-agent-server/openhands/agent_server/event_service.py"

        def warm():
            began = time.monotonic()
            faultlab.run(schedule, target=source, store=folder / "warm")
            return time.monotonic() - began

        warm()
        with watching(schedule, "--target", source, "--store", folder / "store") as watch:
            watch.until("Watching")
            rounds = []
            for _ in range(ROUNDS):
                stock, stock_s = faultlab_run(schedule, "--target", source, "--stock")
                rounds.append((stock_s, after_edit(watch, module), warm(), after_edit(watch, schedule)))
        watched = [json.loads(path.read_text()) for path in folder.glob("store/runs/*/result.json")]
    seen = {(verdicts(run), run["fingerprint"]) for run in [*watched, *stock["runs"]]}
    stock_s, source_s, warm_s, schedule_s = map(median, zip(*rounds, strict=True))
    print(f"source: {source_s:.2f} s, a stock run {stock_s:.2f} s; {source_s / stock_s:.2f} (at most {MOST_OF_STOCK})")
    print(
        f"schedule: {schedule_s:.2f} s, a warm run {warm_s:.2f} s; {schedule_s / warm_s:.2f} (at most {MOST_OF_WARM})"
    )
    print(f"{len(seen)} distinct verdict and fingerprint")
    return 0 if source_s / stock_s <= MOST_OF_STOCK and schedule_s / warm_s <= MOST_OF_WARM and len(seen) == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
