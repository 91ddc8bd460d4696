"""The cost of a log history grows with its length: 10 times the operations cost at most 15 times as much."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT

CLIENTS, UNKNOWN, PAGE = 20, 0.01, 50
SMALL, LARGE, MOST_GROWTH, MOST_SECONDS = 10_000, 100_000, 15, 5
FLAWS = {"none": "pass", "stale": "fail", "lost": "fail", "swapped": "fail"}


def lines(count, flaw):
    """Clients of a real log: each call begins, takes effect and ends at three separate turns of its client."""
    rng, log, begun, planted = random.Random(1), [], 0, flaw == "none"
    clients = {}
    while begun < count or clients:
        client = rng.randrange(CLIENTS)
        call = clients.get(client)
        if call is None and begun < count:
            begun += 1
            call = clients[client] = {"f": "send", "value": f"m{begun}"} if rng.random() < 0.6 else {"f": "read"}
            yield {"process": client, "type": "invoke", **call}
        elif call and "type" not in call:
            call["type"] = "info" if rng.random() < UNKNOWN else "ok"
            due = not planted and begun > 0.9 * count and call["type"] == "ok"
            if call["f"] == "send" and due and flaw == "lost":
                planted = True
            elif call["f"] == "send":
                log += [call["value"]] * (call["type"] == "ok" or rng.random() < 0.5)
            elif call["type"] == "ok":
                end = len(log) - 200 * (due and flaw == "stale")
                offset = max(0, end - rng.randrange(PAGE)) if due or rng.random() < 0.8 else rng.randint(0, end)
                page = log[offset : min(end, offset + PAGE)]
                if due and flaw != "lost" and len(page) > 1:
                    planted, page = True, page[::-1] if flaw == "swapped" else page
                call |= {"value": page, "offset": offset, "more": offset + PAGE < end}
        elif call:
            yield {"process": client, **clients.pop(client)}


def measure(file):
    """The verdict, the checker's CPU seconds, and the whole command's CPU seconds and peak megabytes."""
    argv = [sys.executable, ROOT / "faultlab.py", "linearize", file, "--model", "log", "--json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        [found] = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return found, found["seconds"] + found["reason_seconds"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def best(folder, count, flaw):
    file = Path(folder, "history.jsonl")
    with file.open("w") as out:
        out.writelines(json.dumps(line) + "\n" for line in lines(count, flaw))
    found, *costs = zip(*(measure(file) for _ in range(5)), strict=True)
    return found[0], *map(min, costs)


def main():
    met = True
    with tempfile.TemporaryDirectory() as folder:
        _, _, idle_s, idle_mb = best(folder, 1, "none")
        for flaw, verdict in FLAWS.items():
            (small, *less), (large, *more) = (best(folder, count, flaw) for count in (SMALL, LARGE))
            growth = [(b - base) / (a - base) for a, b, base in zip(less, more, (0, idle_s, idle_mb), strict=True)]
            print(
                f"{flaw:8} {large['verdict']}: checker {more[0]:.2f} s (x{growth[0]:.1f}), with parsing "
                f"{more[1]:.2f} s (x{growth[1]:.1f}), {more[2]:.0f} MB (x{growth[2]:.1f}) {large['reason']}"
            )
            met &= small["verdict"] == large["verdict"] == verdict and max(growth) <= MOST_GROWTH
            met &= more[1] < MOST_SECONDS
    print(f"x is the growth from {SMALL:,} to {LARGE:,} operations, less the cost of starting (target {MOST_GROWTH})")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
