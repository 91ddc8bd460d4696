"""What share of a run's CPU is the lab's own, on each shipped agent. Keep the machine otherwise idle.

Servers start as their users start them, unless `--forked` is given. Starting the lab's workers is left out.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

from exploring import lab_cpu_s, machine_cpu_s

from lab import plugins
from lab.history.store import Store
from lab.runner.batch import NoProgress, Options, Runner, Wanted
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts

AGENTS = ("codex", "gemini", "opencode", "aegra", "adk")
SUITE = ("portable/one-effect", "portable/approve", "portable/restart-at-rest", "portable/cancel-mid-stream")
MOST_SHARE = 0.15


def share_of(store):
    wanted = [Wanted(scenario=each) for each in select(SUITE, contracts())]
    with contextlib.closing(Runner(Options(store=store, stock="--forked" not in sys.argv), NoProgress())) as runner:
        runner.play(wanted[:1])
        machine, lab = machine_cpu_s(), lab_cpu_s()
        results = runner.play(wanted)
        lab, machine = lab_cpu_s() - lab, machine_cpu_s() - machine
    assert not any(each.is_blocked for each in results)
    return lab / len(wanted), lab / machine


def main():
    shares = []
    for name in AGENTS:
        with tempfile.TemporaryDirectory() as store, plugins.using(plugins.Plugins(name)):
            seconds, share = share_of(Store(Path(store)))
        print(f"{name:9} {seconds:.2f} s of CPU a run, {share:.1%} of the whole", flush=True)
        shares.append(share)
    return 0 if max(shares) <= MOST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
