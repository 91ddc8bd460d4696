"""`--proxy toxiproxy` and `--toxiproxy`, with the real server and a real Toxiproxy."""

import os
import subprocess
import sys

import psutil
import pytest

from lab.conductor.processes.toxiproxy_server import MODULE, PROGRAM, toxiproxy_server
from lab.history.store import Store
from lab.hosts.scratch import reserved_port
from lab.runner.judging import load
from lab.schedule.catalog import shipped
from peers.proxy.toxiproxy_api import ToxiproxyApi
from tests.support import ROOT, eventually, faultlab_json

BLOCKED = {"network/reset-provider": "not a reset"}


@pytest.mark.server
@pytest.mark.slow
def test_the_network_scenarios_pass_or_say_what_toxiproxy_cannot_do(need, target, tmp_path):
    need(PROGRAM)
    with toxiproxy_server(None) as address, reserved_port() as closed_port:
        proxies = dict.fromkeys(("http_proxy", "all_proxy"), f"http://127.0.0.1:{closed_port}")
        env = {**os.environ, **proxies, "no_proxy": "", "NO_PROXY": ""}
        _, document = faultlab_json("run", "network", "--toxiproxy", address, "--store", tmp_path, env=env)
        assert ToxiproxyApi(address).names() == []
    runs = {run["scenario"]: run for run in document["runs"]}
    assert {name: run["verdict"] for name, run in runs.items()} == {
        name: "blocked" if name in BLOCKED else "pass" for name in shipped() if name.startswith("network/")
    }
    for name, run in runs.items():
        if name in BLOCKED:
            assert BLOCKED[name] in run["blocked"][0]
        else:
            faults = load(Store(tmp_path).find(run["id"]))[1].faults
            assert faults and all("by Toxiproxy; landed" in fault.detail for fault in faults)


def test_a_toxiproxy_from_path_is_on_loopback_and_dies_with_a_killed_lab(need):
    need(PROGRAM)
    script = (
        "from lab.conductor.processes.toxiproxy_server import toxiproxy_server\n"
        "with toxiproxy_server(None) as address: print(address, flush=True); input()"
    )
    pipe = subprocess.PIPE
    with psutil.Popen([sys.executable, "-c", script], cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as lab:
        address = lab.stdout.readline().strip()
        [server] = [each for each in lab.children(recursive=True) if PROGRAM in each.cmdline()[0]]
        listening = [each.laddr for each in server.net_connections() if each.status == psutil.CONN_LISTEN]
        assert [f"{ip}:{port}" for ip, port in listening] == [address] and address.startswith("127.0.0.1:")
        lab.kill()
    eventually(lambda: not server.is_running(), 30)


def test_with_no_toxiproxy_a_run_is_blocked_and_says_how_to_get_it(tmp_path):
    env = {**os.environ, "PATH": str(tmp_path)}
    code, document = faultlab_json("run", "network", "--proxy", "toxiproxy", "--store", tmp_path, env=env)
    assert (code, document["verdict"], document["runs"]) == (3, "blocked", [])
    assert f"go install {MODULE}" in document["blocked"][0]


def test_a_toxiproxy_that_does_not_start_blocks_with_its_last_words(tmp_path):
    (tmp_path / PROGRAM).write_text("#!/bin/sh\necho out of order\n")
    (tmp_path / PROGRAM).chmod(0o755)
    env = {**os.environ, "PATH": str(tmp_path)}
    code, document = faultlab_json("run", "network", "--proxy", "toxiproxy", "--store", tmp_path, env=env)
    assert (code, document["blocked"][0].endswith("exited while starting: out of order")) == (3, True)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("", "takes HOST:PORT"),
        ("localhost:99999", "takes HOST:PORT"),
        ("toxiproxy.invalid:8474", "loopback"),
        ("127.0.0.1:{port}", "no Toxiproxy answered"),
    ],
)
def test_a_bad_address_is_bad_usage(tmp_path, address, cause):
    with reserved_port() as port:
        code, document = faultlab_json("run", "network", "--toxiproxy", address.format(port=port), "--store", tmp_path)
    assert (code, cause in document["error"]) == (2, True)


def test_the_module_that_users_are_told_of_is_the_pinned_one():
    assert (ROOT / "infra/toxiproxy.module").read_text().strip() == MODULE
