import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support import faultlab, faultlab_json, serving

ASK = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]}
ORPHAN = ASK | {"messages": [{"role": "tool", "tool_call_id": "x", "content": "done"}]}
HELD = "conversations: {main: {replies: [{text: [one, {hold: midway}, two]}]}}"


def test_a_barrier_is_awaited_and_released_over_http(tmp_path):
    with (
        serving(tmp_path / "s.yaml", HELD, "--journal", tmp_path / "journal") as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=60, headers={"Authorization": "Bearer real-key"}) as http,
        ThreadPoolExecutor() as threads,
    ):
        assert http.get("/barriers/midway/await?timeout=0").status_code == 408
        answer = threads.submit(http.post, "/v1/chat/completions", json=ASK)
        assert http.get("/barriers/midway/await").json() == {"name": "midway", "arrivals": 1, "released": False}
        assert not answer.done()
        assert "did you mean 'midway'" in http.post("/barriers/midwa/release").text
        http.post("/barriers/midway/release")
        assert '"two"' in answer.result().text
    journal = (tmp_path / "journal").read_text()
    assert "provider_sent" in journal and "real-key" not in journal


def test_it_is_strict_unless_told_otherwise_and_reports_the_violation_either_way(tmp_path):
    for schedule, status in ((HELD, 400), ("conversations: {main: {strict: false}}", 200)):
        with serving(tmp_path / "s.yaml", schedule, "--json") as (url, process):
            assert httpx.post(f"{url}/v1/chat/completions", json=ORPHAN, trust_env=False).status_code == status
            process.terminate()
            said = json.load(process.stdout)
        assert (process.returncode, [each["code"] for each in said["violations"]]) == (1, ["result-without-call"])


def test_a_port_that_is_taken_is_named(tmp_path):
    with serving(tmp_path / "s.yaml", HELD) as (url, _):
        done = faultlab("serve", tmp_path / "s.yaml", "--port", url.rpartition(":")[2])
    assert (done.returncode, "cannot listen on port" in done.stderr) == (2, True)


@pytest.mark.parametrize(("times", "verdict"), [(1, "pass"), (2, "fail")])
def test_it_leaves_a_run_judged_by_the_provider_and_the_sink(tmp_path, times, verdict):
    call = {"tool": "run_shell", "arguments": {"cmd": "${effect.deploy}"}}
    with serving(tmp_path / "s.yaml", {"conversations": {"main": {"replies": [{"calls": [call]}]}}}, "-v") as (
        url,
        process,
    ):
        answer = httpx.post(f"{url}/v1/chat/completions", json=ASK | {"stream": False}, trust_env=False).json()
        command = json.loads(answer["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"])["cmd"]
        for _ in range(times):
            subprocess.run(command, shell=True, check=True)
        process.terminate()
        assert "EFFECT-ONCE-001" in process.communicate()[0]
    code, document = faultlab_json("check", "--store", tmp_path / "served")
    [run] = document["runs"]
    assert (process.returncode, code, run["adapter"]) == (times - 1, times - 1, "none")
    assert {each["id"]: each["verdict"] for each in run["contracts"]}["EFFECT-ONCE-001"] == verdict
    assert "LOG-DURABLE-001" in run["unjudged"]


def test_it_serves_where_no_store_can_be_written(tmp_path):
    with serving(tmp_path / "s.yaml", HELD, "--store", tmp_path / "s.yaml/store") as (url, process):
        assert httpx.get(f"{url}/barriers", trust_env=False).status_code == 200
        process.terminate()
        assert "The run was not kept" in process.communicate()[1]
    assert process.returncode == 0
