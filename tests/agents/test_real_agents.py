"""Each shipped adapter on its real agent, and the containment that they run in."""

import json
import os
import re
import signal
import subprocess

import psutil
import pytest

from tests.support import FAULTLAB, eventually, faultlab, faultlab_json

pytestmark = [pytest.mark.server, pytest.mark.slow]

AGENTS = ("codex", "gemini", "opencode", "aegra", "adk")
PARKED = """
conversations: {main: {replies: [calls: [{effect: deploy, hold: deploying}]]}}
steps: [send: Ship it, reach: deploying, elapse: 100s]
"""


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    suite = ("portable/one-effect", "portable/cancel-in-command")
    code, document = faultlab_json("compare", *suite, "--adapters", ",".join(AGENTS), "--store", folder / "a störe")
    assert (code, document["blocked"]) == (0, []), document["runs"]
    return document, (folder / "a störe/comparison").rename(folder / "moved")


@pytest.mark.parametrize("name", AGENTS)
def test_a_healthy_turn_passes_with_its_effect_judged(compared, name):
    [run] = [
        each for each in compared[0]["runs"] if (each["adapter"], each["scenario"]) == (name, "portable/one-effect")
    ]
    assert {each["id"]: each["verdict"] for each in run["contracts"]}["EFFECT-ONCE-001"] == "pass"
    assert (run["verdict"], [each for contract in run["contracts"] for each in contract["violations"]]) == ("pass", [])


def test_the_matrix_tells_broken_from_unpromised_and_inapplicable(compared):
    cells = {column["adapter"]: column["cells"] for column in compared[0]["matrix"]}

    def row(guarantee):
        return [cells[name][guarantee]["state"] for name in AGENTS]

    assert row("TURN-UPDATES-001") == ["broken", "kept", "kept", "not applicable", "not applicable"]
    assert row("TOOL-STATUS-001")[1:3] == ["broken", "broken"]
    assert row("EFFECT-ONCE-001") == ["not promised"] * 5
    assert cells["codex"]["TURN-UPDATES-001"]["reproduce"] == "faultlab run portable/cancel-in-command --adapter codex"


def test_the_matrix_can_be_moved_with_all_its_links(compared):
    document, folder = compared
    pages = [folder / "matrix.html", *folder.glob("runs/*.html")]
    links = {page.parent / each for page in pages for each in re.findall(r'<a href="([^"#]+)', page.read_text())}
    links |= {folder / each for each in re.findall(r"\((runs/[^)]+)\)", (folder / "matrix.md").read_text())}
    assert all(each.is_file() for each in links) and set(pages) <= {each.resolve() for each in links}
    assert json.loads((folder / "matrix.json").read_text())["matrix"] == document["matrix"]


@pytest.mark.parametrize("name", ["openhands", *AGENTS] if os.environ.get("EVERY_SCENARIO") else ["adk", "codex"])
def test_it_conforms(name, tmp_path):
    code, document = faultlab_json("conform", "--adapter", name, "--store", tmp_path)
    assert code == 0, [each for each in document["checks"] if each["verdict"] == "fail"]
    assert sum(each["verdict"] == "pass" for each in document["checks"]) >= 9


def test_a_polled_status_is_looked_at_afresh_after_the_lab_has_left_it_alone(tmp_path):
    replies = "conversations: {main: {replies: [text: One., text: Two.]}}"
    steps = "[send: First, settle, elapse: 10ms, send: Second, settle, expect: {sql: SELECT 1 FROM requests, rows: 2}]"
    (tmp_path / "s.yaml").write_text(f"{replies}\nsteps: {steps}")
    done = faultlab("run", tmp_path / "s.yaml", "--adapter", "aegra", "--repeat", "2", "--store", tmp_path / "store")
    assert done.returncode == 0, done.stdout


def test_an_agent_has_none_of_the_users_variables(tmp_path):
    (tmp_path / "s.yaml").write_text(
        """
conversations:
  main:
    replies:
      - calls: [shell: 'test -z "$MINE" && ${effect.alone}']
steps: [send: Look around, settle, expect: {effects: {alone: 1}}]
"""
    )
    argv = ("run", tmp_path / "s.yaml", "--adapter", "codex", "--store", tmp_path / "store")
    assert faultlab(*argv, env=os.environ | {"MINE": "1"}).returncode == 0


def test_a_killed_lab_leaves_no_server_and_no_database(tmp_path):
    (tmp_path / "s.yaml").write_text(PARKED)
    with subprocess.Popen([*FAULTLAB, "run", tmp_path / "s.yaml", "--adapter", "aegra", "--store", tmp_path]) as lab:
        try:
            eventually(
                lambda: any("effect_happened" in each.read_text() for each in tmp_path.glob("runs/*/journal.jsonl"))
            )
            family = psutil.Process(lab.pid).children(recursive=True)
            users = {each.name(): each.uids().real for each in family}
        finally:
            lab.send_signal(signal.SIGKILL)
    assert "curl" in users and users["postgres"] != 0 and users["redis-server"] != 0

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(is_gone, family)), within_s=30)
