"""The commands on an agent file. The agent is the tutorial's, which needs no library, or a change of it."""

import json
import re
import socketserver
import subprocess
import sys
import textwrap
import threading
from xml.etree import ElementTree

import pytest

from lab.explore.coverage import milestones_of
from tests.agent_file.apps import alarms, states
from tests.support import ROOT, faultlab, faultlab_json, watching, write_files

BLOCKS = dict(re.findall(r'title="(.+)"\n((?:.*\n)*?)```', (ROOT / "docs/tutorials/pays-twice.md").read_text()))
SCRIPT, FILE = BLOCKS["agent.py"], BLOCKS["agent.yaml"]
KEYED = '{"order": order}))', '{"order": order}, {"Idempotency-Key": order}))'
PAYMENTS = 'os.environ["PAYMENTS_URL"]'
AS_A_FUNCTION = "import json, os, sys\n\ndef turn(user, text):\n" + textwrap.indent(
    SCRIPT.replace("user, text = sys.argv[1:]\n", "").replace('print(reply["content"])', 'return reply["content"]'),
    "    ",
)
FUNCTIONS = {
    "plain": "def chat(user, text):\n    DB.execute('SELECT 1')\n    return {'reply': turn(user, text)}",
    "generator": "def chat(user, text):\n    DB.execute('SELECT 1')\n    yield from turn(user, text)",
    "async": "async def chat(*said):\n    DB.execute('SELECT 1')\n    return await asyncio.to_thread(turn, *said)",
    "async-generator": "async def chat(user, text):\n    yield await asyncio.to_thread(turn, user, text)",
}


def project(folder, *edits, **files):
    """Each edit is a text of the script or of its agent file, and its new text."""
    texts = {"agent.py": SCRIPT, "agent.yaml": FILE}
    for old, new in edits:
        assert any(old in text for text in texts.values()), old
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    settings = f'adapter = "agent.yaml"\npython = "{sys.executable}"'
    return write_files(folder, texts | {"faultlab.toml": settings} | files)


def test_a_double_refund_is_told_in_the_users_terms_and_its_command_repeats_it(tmp_path):
    code, outcome = faultlab_json("run", "portable/kill-in-command", cwd=project(tmp_path / "my app"))
    told = outcome["guarantees"][0]
    assert (code, told["state"], "idempotency key" in told["remedy"]) == (1, "broken", True)
    assert re.match(
        r"Killed after issue_refund\(ORD-\d{9}\) went out, and sent a new message: .* twice", told["summary"]
    )
    assert faultlab("check", cwd=tmp_path / "my app").returncode == 1
    assert faultlab(*told["reproduce"].split()[1:], cwd=tmp_path / "my app").returncode == 1


def test_a_key_absorbs_the_repeat(tmp_path):
    outcome = faultlab_json("run", "portable/kill-in-command", "portable/lost-answer", cwd=project(tmp_path, KEYED))[1]
    assert states(outcome)["acts-once"] == "held"
    assert "absorbed" in faultlab("show", cwd=tmp_path).stdout


@pytest.mark.slow
@pytest.mark.parametrize("kind", FUNCTIONS)
def test_a_function_of_any_kind_runs_on_the_thread_that_imported_it(kind, tmp_path):
    module = f"import asyncio, sqlite3\nDB = sqlite3.connect(':memory:')\n{AS_A_FUNCTION}\n{FUNCTIONS[kind]}\n"
    call = (
        'run: [python, agent.py, "${conversation}", "${text}"]',
        'call: "app:chat", args: ["${conversation}", "${text}"]',
    )
    code, outcome = faultlab_json("run", "portable/restart-at-rest", cwd=project(tmp_path, call, **{"app.py": module}))
    assert (code, alarms(outcome), states(outcome)["remembers"]) == (0, [], "held")


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_service_stands_in_for_a_fixed_host_and_any_other_is_named(scheme, tmp_path):
    fixed = PAYMENTS, f'"{scheme}://pay.example"'
    code, outcome = faultlab_json("run", "portable/one-effect", cwd=project(tmp_path, fixed))
    assert (code, "add to its file: service: {host: pay.example}" in outcome["blocked"][0]) == (3, True)
    project(tmp_path, fixed, ("env:", "service: {host: pay.example}\nenv:"))
    assert states(faultlab_json("run", "portable/lost-answer", cwd=tmp_path)[1])["acts-once"] == "broken"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (
            ("send: {run: [python, agent.py,", 'send: {call: "absent:chat", args: ['),
            "does not start: .*No module named 'absent'",
        ),
        (("  DATA:", "  OTHER:"), "never called the model.*KeyError: 'DATA'"),
        (("tool: issue_refund", "tool: refund"), "no tool 'refund': it offers issue_refund"),
        (
            ("tool: issue_refund", "tool: {name: issue_refund, arguments: {id: 1}}"),
            "no request .* keyword argument 'id'",
        ),
        (('{"order": order}))', '{"order": order})["receipt"])'), "KeyError: 'receipt'.*reply"),
        (("${storage}", "."), r'writable: \["/'),
    ],
)
def test_conform_says_what_is_wrong_in_the_agents_own_words(edit, said, tmp_path):
    code, checked = faultlab_json("conform", cwd=project(tmp_path, edit))
    [check] = checked["checks"]
    assert code == 1 and re.search(said, check["reasons"][0]), check


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "own", "said"),
    [
        ("", "", None),
        ("import os; URL = os.getenv('PAYMENTS_URL')", "", "library reads PAYMENTS_URL"),
        ("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()", "", "a thread"),
        ("import socket; S = socket.socket()", "", "opens socket"),
        ("", "KEY = hash('order')", "calls hash"),
    ],
)
def test_a_library_is_imported_once_unless_a_fork_would_differ(library, own, said, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    next(tmp_path.glob(".venv/lib/*/site-packages")).joinpath("library.py").write_text(
        f"import os; PID = os.getpid()\n{library}"
    )
    project(
        tmp_path,
        ("import json\n", f"import library, os\nprint('forked', library.PID != os.getpid())\n{own}\nimport json\n"),
    )
    (tmp_path / "faultlab.toml").write_text('adapter = "agent.yaml"')
    done = faultlab("run", "portable/restart-at-rest", cwd=tmp_path)
    told = faultlab_json("sql", "SELECT DISTINCT text FROM pieces WHERE text LIKE 'forked%'", cwd=tmp_path)[1]
    assert (done.returncode, f"forked {not said}" in json.dumps(told), f"forked {bool(said)}" in json.dumps(told)) == (
        0,
        True,
        False,
    )
    assert said in done.stderr if said else "afresh" not in done.stderr


@pytest.mark.slow
def test_an_allowed_address_is_a_link_that_can_be_cut(tmp_path):
    class Database(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"!")

    with socketserver.TCPServer(("127.0.0.1", 0), Database) as database:
        threading.Thread(target=database.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{database.server_address[1]}"
        reads = "import os, socket\nassert socket.create_connection(os.environ['DB'].split(':')).recv(1)\nimport json\n"
        steps = [{"cut": address}, {"send": "One"}, "settle", {"expect": {"status": "error"}}, {"heal": address}]
        steps += [{"send": "Two"}, "settle", {"expect": {"status": "finished"}}]
        edits = ("import json\n", reads), ("env:\n", f"allow: [{address}]\nenv:\n  DB: {address}\n")
        code, outcome = faultlab_json(
            "run", "cut.json", cwd=project(tmp_path, *edits, **{"cut.json": json.dumps({"steps": steps})})
        )
        database.shutdown()
    assert (code, alarms(outcome)) == (0, [])


@pytest.mark.slow
def test_a_sweep_finds_the_double_refund_and_it_can_be_shrunk(tmp_path):
    again = "conversations: {main: {replies: [{calls: [{effect: pay, again: true}]}]}}\nsteps: [{send: Pay}, settle]"
    code, swept = faultlab_json("sweep", "pay.yaml", "--no-shrink", cwd=project(tmp_path, **{"pay.yaml": again}))
    assert (code, states(swept)["acts-once"], [run["blocked"] for run in swept["runs"] if run["blocked"]]) == (
        1,
        "broken",
        [],
    )
    assert "kill" in faultlab("shrink", swept["guarantees"][0]["runs"][0], cwd=tmp_path).stdout


def test_an_exploration_does_not_wait_for_what_the_agent_may_lack():
    assert milestones_of(["answers", "send", "restart"]) == ["a restart"]


@pytest.mark.slow
def test_watch_plays_the_edited_agent(tmp_path):
    with watching("portable/lost-answer", cwd=project(tmp_path)) as watch:
        assert re.search("broken +A tool acts once", watch.until("Watching"))
        project(tmp_path, KEYED)
        assert re.search("held +A tool acts once", watch.until("Watching"))


@pytest.mark.slow
def test_pytest_has_a_case_for_each_guarantee(tmp_path):
    argv = [sys.executable, "-m", "pytest", "--junitxml", "cases.xml"]
    done = subprocess.run(argv, cwd=project(tmp_path), capture_output=True, text=True)
    cases = {
        each.get("name"): [part.tag for part in each]
        for each in ElementTree.parse(tmp_path / "cases.xml").iter("testcase")
    }
    assert (len(cases), cases["acts-once"], cases["goes-on"], cases["stops"]) == (12, ["failure"], [], ["skipped"])
    assert "Repeat it: faultlab run portable/" in done.stdout
