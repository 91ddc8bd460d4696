"""`faultlab serve` beside aimock: CPU for each streamed reply, and how long a barrier takes to open."""

import http.client
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil
from harness import ROOT

sys.path.insert(0, str(ROOT))
from tests.aimock import aimock
from tests.support import serving

PARTS = ["twenty letters here."] * 20
ASK = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]})
REPLIES, ROUNDS, BARRIERS = 1500, 5, 1000
MOST_RATIO = 1.5  # aiohttp's server takes nearly half of a reply's CPU, so aimock may well be the cheaper
MOST_MS = 1


def connect(url):
    return http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)


def ask(connection):
    connection.request("POST", "/v1/chat/completions", ASK.encode(), {"Content-Type": "application/json"})


def cpu_ms(url, process):
    connection, cpu = connect(url), psutil.Process(process.pid).cpu_times
    before = sum(cpu()[:2])
    for _ in range(REPLIES):
        ask(connection)
        assert connection.getresponse().read().count(b"twenty letters") == len(PARTS)
    return 1000 * (sum(cpu()[:2]) - before) / REPLIES


def barrier_ms(url, number):
    """From asking for the release to having the whole of the reply that was parked."""
    agent, control = connect(url), connect(url)
    ask(agent)
    control.request("GET", f"/barriers/b{number}/await")
    control.getresponse().read()
    began = time.perf_counter()
    control.request("POST", f"/barriers/b{number}/release")
    agent.getresponse().read()
    return 1000 * (time.perf_counter() - began)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, recording = Path(name), ("--journal", f"{name}/journal")
        streamed = {"conversations": {"main": {"replies": [{"text": PARTS, "times": REPLIES * (ROUNDS + 1)}]}}}
        held = {"conversations": {"main": {"replies": [{"text": "Go.", "hold": f"b{n}"} for n in range(BARRIERS)]}}}
        fixtures = [{"match": {"userMessage": "hi"}, "response": {"content": "".join(PARTS)}}]
        with serving(folder / "a.json", streamed, *recording) as ours, aimock(folder, fixtures) as theirs:
            rounds = [(cpu_ms(*ours), cpu_ms(*theirs)) for _ in range(ROUNDS + 1)][1:]
        with serving(folder / "b.json", held, *recording) as (url, _):
            opening = median(barrier_ms(url, number) for number in range(BARRIERS))
    faultlab, other = map(median, zip(*rounds, strict=True))
    print(f"CPU a reply: {faultlab:.2f} ms, aimock {other:.2f} ms; ratio {faultlab / other:.2f} (at most {MOST_RATIO})")
    print(f"a barrier's round trip: {opening:.2f} ms at the median (under {MOST_MS})")
    return 0 if faultlab / other <= MOST_RATIO and opening < MOST_MS else 1


if __name__ == "__main__":
    sys.exit(main())
