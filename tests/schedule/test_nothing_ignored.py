"""What a schedule says is honoured, judged or refused."""

import pytest

from lab.conductor.steps.patterns import doubt_about
from lab.errors import InputError
from tests.plugins.tiny import copy_of_tiny
from tests.support import faultlab_json, parse, write_files


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("{request: GET /a, status: 200, answer: null}", "expects nothing"),
        ("{request: GET /a, answer: }", "expects nothing"),
        ("{expect: {status: idle, sql: '', rows: 1}}", "needs a query"),
        ("{kill: a, server: b}", "names another"),
    ],
)
def test_what_would_be_dropped_is_refused(step, said):
    with pytest.raises(InputError, match=f":2: .*{said}"):
        parse(f"servers: {{a: , b: }}\nsteps: [{step}]")


@pytest.mark.parametrize(
    ("document", "pattern", "doubted"),
    [
        ({}, {"eror": None}, True),
        ({"id": 1, "error": "boom"}, {"id": 1, "eror": None}, True),
        ({"items": [{"error": "boom"}]}, {"items": [{"eror": None}]}, True),
        ({"error": None}, {"error": None}, False),
        ({"items": []}, {"items": [], "next_page_id": None}, False),
        ({"secrets": {"KEY_1": 1}}, {"secrets": {"KEY_2": None}}, False),
        ({"id": 1, "last_prompt_id": 2}, {"id": 1, "next_prompt_id": None}, False),
        ({"id": 1, "next_page_id": 2}, {"id": 1, "nextPageId": None}, True),
        ({"a": 1}, {}, False),
    ],
)
def test_a_null_that_may_be_a_misspelt_key_proves_nothing(document, pattern, doubted):
    assert bool(doubt_about(document, pattern)) == doubted


def test_an_absent_key_is_asked_for_by_name(tmp_path):
    made = "request: POST /threads, body: {folder: ., ask_first: false}"
    steps = {
        "typo": "request: GET /healthz, status: 200, answer: {eror: null}",
        "absent": f"{made}, lacks: [error]",
        "there": f"{made}, lacks: [thread]",
        "no-json": "request: GET /threads/nobody, status: 404, lacks: [error]",
    }
    files = {f"these/{name}.yaml": f"steps: [{{{step}}}, {{send: Hi}}]" for name, step in steps.items()}
    runs = faultlab_json("run", "these", "--jobs", 1, cwd=write_files(copy_of_tiny(tmp_path), files))[1]["runs"]
    runs = {run["scenario"].rpartition("/")[2].removesuffix(".yaml"): run for run in runs}
    verdicts = {name: run["verdict"] for name, run in runs.items()}
    assert verdicts == {"typo": "blocked", "absent": "pass", "there": "fail", "no-json": "fail"}
    assert "'eror'" in runs["typo"]["blocked"][0]
