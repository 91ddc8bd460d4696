"""The whole check of refund_server.yaml, with warm starts and with --stock by turns, and the lab's share of the CPU."""

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

from benchmarks.exploring import machine_cpu_s
from tests.agent_file.apps import FILES, python, states
from tests.support import FAULTLAB

LEAST_RATIO, MOST_SHARE = 5, 0.2


def measure(*options):
    """Seconds, the lab's share, and the verdicts.

    The lab is the command, its spawner and its workers. The fork server and the keepers that it forks count as the
    agent's, and keepers that the lab has waited for are left out by counting each process alone.
    """
    with tempfile.TemporaryDirectory() as store, tempfile.TemporaryFile() as output:
        argv = [*FAULTLAB, "run", "--adapter", FILES["refund_server"], "--python", python(), "--store", store, "--json"]
        began, machine, own, used = time.monotonic(), machine_cpu_s(), time.process_time(), {}
        command, ours = psutil.Popen([*argv, *options], stdout=output, stderr=subprocess.DEVNULL), set()
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                if len(ours) < 2 + 2 * psutil.cpu_count():
                    spawners = [each for each in command.children() if "lab.runner.spawner" in " ".join(each.cmdline())]
                    ours |= {command, *spawners, *(worker for each in spawners for worker in each.children())}
            for process in ours:
                with contextlib.suppress(psutil.Error):
                    used[process] = sum(process.cpu_times()[:2])
            time.sleep(0.05)
        seconds, in_all = time.monotonic() - began, machine_cpu_s() - machine - (time.process_time() - own)
        output.seek(0)
        outcome = json.load(output)
    return (
        seconds,
        sum(used.values()) / in_all,
        (states(outcome), {e["scenario"]: e["verdict"] for e in outcome["runs"]}),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    rounds = [(measure(), measure("--stock")) for _ in range(parser.parse_args().rounds)]
    warm_s, stock_s = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
    share = statistics.median(warm[1] for warm, _ in rounds)
    verdicts = [each[2] for pair in rounds for each in pair]
    same = all(each == verdicts[0] for each in verdicts)
    print(f"{len(verdicts[0][1])} runs: {warm_s:.1f} s warm and {stock_s:.1f} s with --stock")
    print(f"ratio {stock_s / warm_s:.2f} (at least {LEAST_RATIO}); the verdicts are {'' if same else 'not '}the same")
    print(f"the lab's CPU is {share:.1%} (under {MOST_SHARE:.0%})")
    return 0 if same and stock_s / warm_s >= LEAST_RATIO and share < MOST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
