import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support import faultlab, faultlab_json, serving, write_files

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
        said, warned = process.communicate()
    assert "The run was not kept" in warned and "nothing reached the barrier 'midway'" in said


@pytest.mark.parametrize(
    ("schedule", "named"),
    [
        (
            "conversations:\n  main:\n  second:\nsteps: [{send: Hi}, kill]",
            "s.yaml:3: .* the conversation 'second' .line 3., `steps` .line 4.",
        ),
        ("conversations: {main: {confirm: always, files: {a: b}, with: {c: d}}}", "`confirm`.*`files`.*`with`"),
        ("conversations: {main: {replies: [calls: [{effect: a, via: mcp}]]}}", "`via: mcp`"),
        ("servers: {a: }\nseed: 1", "`servers`.*`seed`"),
        ("when: [{at: provider/main/1, do: [kill]}]", "`do`"),
        ("when: [{at: store/main/action, hold: h}]", "the point store/main/action"),
    ],
)
def test_what_it_cannot_honour_is_refused(tmp_path, schedule, named):
    done = faultlab("serve", "s.yaml", cwd=write_files(tmp_path, {"s.yaml": schedule}))
    assert done.returncode == 2 and re.search(named, done.stderr)


@pytest.mark.parametrize(
    ("schedule", "why"),
    [
        ("exercises: [EFFECT-ONCE-001]", "says that it exercises"),
        ("conversations: {main: {dialect: gemini}}", "asked in openai-chat"),
        ("when: [{at: provider/main/2, hold: h}]", "nothing reached the point provider/main/2"),
        ("conversations: {main: {replies: [text: a, {hold: late}]}}", "nothing reached the barrier 'late'"),
        ("when: [{at: provider/main/2, hold: h, optional: true}]\nconversations: {main: {dialect: openai-chat}}", ""),
    ],
)
def test_it_exits_with_3_if_and_only_if_it_says_blocked(tmp_path, schedule, why):
    call = {"role": "assistant", "tool_calls": [{"id": "x", "type": "function", "function": {"name": "f"}}]}
    with serving(tmp_path / "s.yaml", schedule) as (url, process):
        messages = [*ASK["messages"], call, *ORPHAN["messages"]]
        httpx.post(f"{url}/v1/chat/completions", json=ASK | {"messages": messages}, trust_env=False)
        process.terminate()
        said = process.communicate()[0]
    assert (process.returncode, "blocked" in said) == ((3, True) if why else (0, False)) and why in said


def test_a_point_is_held_at_its_count(tmp_path):
    call = {"tool": "sh", "arguments": {"cmd": "${effect.deploy}"}}
    when = [{"at": "effect/deploy/before#2", "hold": "again"}]
    with (
        serving(tmp_path / "s.yaml", {"conversations": {"main": {"replies": [{"calls": [call]}]}}, "when": when}) as (
            url,
            _,
        ),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        answer = http.post("/v1/chat/completions", json=ASK | {"stream": False}).json()
        command = json.loads(answer["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"])["cmd"]
        subprocess.run(command, shell=True, check=True, timeout=60)
        with subprocess.Popen(command, shell=True):
            arrivals = http.get("/barriers/again/await").json()["arrivals"]
            http.post("/barriers/again/release")
    assert arrivals == 1
