"""The seam, tried on the example agent and on spoiled copies of its adapter."""

import ast
import json
import os
import re
from xml.etree import ElementTree

import pytest

import faultlab as api
from tests.plugins.tiny import BUGS, TINY, broken, copy_of_tiny, violations
from tests.support import ROOT, faultlab, faultlab_json, write_files


@pytest.fixture(scope="module")
def doubled(tmp_path_factory):
    """A project, and a run in which an approved command ran again after a crash, as in D2."""
    project = copy_of_tiny(tmp_path_factory.mktemp("tiny"))
    code, document = faultlab_json("run", "crash/approved-action", "--target", "rerun-after-crash", cwd=project)
    assert code == 1
    return project, document["runs"][0]


def test_the_examples_adapter_is_short_and_uses_only_public_names():
    source = (TINY / "adapter.py").read_text()
    imported = {
        f"{node.module}.{name.name}" if isinstance(node, ast.ImportFrom) else name.name
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in node.names
    }
    ours = {name for name in imported if name.split(".")[0] in ("faultlab", "lab", "peers", "witnesses")}
    assert ours and ours <= {f"faultlab.{name}" for name in api.__all__}
    assert len(source.splitlines()) <= 200


def test_no_oracle_holds_a_word_of_the_default_adapter():
    words = re.compile(
        r'(?i)openhands|/api/|/sockets/|\.json\b|\bevent-\d|"(session|legacy|terminal|finish|think)"(?!:)'
    )
    lines = (
        f"{path.name}: {line}" for path in ROOT.glob("lab/oracles/**/*.py") for line in path.read_text().splitlines()
    )
    found = [line for line in lines if words.search(line)]
    assert [line for line in found if not re.match(r'event_rules.py: .*"finish"', line)] == []  # the AI SDK's event


def test_another_servers_doubled_effect_is_no_known_defect(doubled):
    _, run = doubled
    assert (run["adapter"], "EFFECT-ONCE-001/duplicated" in broken(run)) == ("tiny", True)
    assert {(each["known"], each["exception"]) for each in violations(run)} == {(False, None)}


def test_a_contract_that_does_not_apply_is_unjudged_and_never_passed(doubled):
    _, run = doubled
    for contract in ("LEASE-FENCE-001", "MODEL-001", "WS-LEGACY-001"):
        assert contract in run["unjudged"]
        assert contract not in {each["id"] for each in run["contracts"]}


def test_a_stored_run_is_judged_alike_with_its_adapter_and_blocked_without(doubled, tmp_path):
    project, run = doubled
    assert faultlab_json("check", cwd=project)[1]["runs"] == [run]
    code, document = faultlab_json("check", project / run["dir"], cwd=tmp_path)
    assert (code, document["runs"][0]["contracts"]) == (3, [])
    assert "the adapter 'tiny', which is not installed" in document["runs"][0]["blocked"][0]
    query = "SELECT adapter, verdict, shell_tool FROM runs JOIN capabilities USING (run)"
    assert faultlab_json("sql", query, cwd=project)[1] == [{"adapter": "tiny", "verdict": "fail", "shell_tool": "sh"}]


def test_a_failure_ends_with_the_command_that_repeats_it(doubled):
    command = "faultlab run crash/approved-action --adapter adapter.py --contracts contracts --target rerun-after-crash"
    assert f"  Reproduce: {command}" in faultlab("check", cwd=doubled[0]).stdout.splitlines()


def test_a_journal_that_names_a_file_loads_no_code(doubled, tmp_path):
    project, run = doubled
    first, *_ = (project / run["dir"] / "journal.jsonl").read_text().splitlines()
    entry = json.loads(first)
    del entry["crc"]
    entry["record"] |= {"format": 1, "adapter": str(tmp_path / "named.py")}
    write_files(tmp_path, {"journal.jsonl": json.dumps(entry) + "\n", "named.py": "open('loaded', 'w')"})
    code, document = faultlab_json("check", tmp_path, cwd=tmp_path)
    assert (code, (tmp_path / "loaded").exists()) == (3, False)
    assert "which is not installed" in document["runs"][0]["blocked"][0]


def test_an_adapter_is_found_by_its_entry_point(doubled, tmp_path):
    project, run = doubled
    about = {
        "METADATA": "Name: tiny\nVersion: 1\n",
        "entry_points.txt": "[faultlab.adapters]\ntiny = adapter:adapter\n",
    }
    write_files(copy_of_tiny(tmp_path / "site") / "tiny-1.dist-info", about)
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    again = faultlab_json("check", project / run["dir"], "--contracts", project / "contracts", cwd=tmp_path, env=env)
    assert (again[0], broken(again[1]["runs"][0])) == (1, broken(run))
    assert faultlab("run", "delivery/one-turn", "--adapter", "tiny", cwd=tmp_path, env=env).returncode == 0


def test_an_adapter_has_its_own_known_defects(doubled, tmp_path):
    project, run = doubled
    signatures = sorted({each["signature"] for each in violations(run)})
    entry = {"id": "T1", "signatures": signatures, "reason": "It runs open calls again.", "scenario": run["scenario"]}
    (copy_of_tiny(tmp_path) / "exceptions.yaml").write_text(json.dumps([entry]))
    code, document = faultlab_json("check", project / run["dir"], cwd=tmp_path)
    assert (code, {each["exception"] for each in violations(document["runs"][0])}) == (0, {"T1"})


def test_a_schedule_that_needs_what_is_missing_is_blocked_if_named_and_skipped_in_a_family(tmp_path):
    project = copy_of_tiny(tmp_path)
    code, document = faultlab_json("run", "lease/takeover", cwd=project)
    assert (code, "leases" in document["runs"][0]["blocked"][0]) == (3, True)
    write_files(project / "mixed", {"plays.yaml": "steps: [{send: Hi}, settle]", "pauses.yaml": "steps: [pause]"})
    code, document = faultlab_json("run", "mixed", "--junit", "junit.xml", cwd=project)
    assert (code, [each["scenario"] for each in document["runs"]]) == (0, ["mixed/plays.yaml"])
    assert document["skipped"] == [
        {"scenario": "mixed/pauses.yaml", "reason": "it needs pause, which the adapter 'tiny' lacks"}
    ]
    assert "needs pause" in ElementTree.tostring(ElementTree.parse(project / "junit.xml").getroot(), "unicode")
    assert faultlab("run", "lease", cwd=project).returncode == 3  # nothing at all was played


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("adapter = Tiny()", "", "must set `adapter`"),
        ("adapter = Tiny()", "adapter = Tiny", "give an instance"),
        ("def subscribe(", "def subscribes(", "lacks subscribe"),
        ('"history", "status"', '"histroy"', "bad capabilities"),
        ('name = "tiny"', 'name = "openhands"', "cannot be named"),
        ("import sys", "import sys (", "SyntaxError"),
        ("import sys", "raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_bad_adapter_is_refused_before_anything_runs(tmp_path, old, new, said):
    done = faultlab("run", "schedules", cwd=copy_of_tiny(tmp_path, ("adapter.py", old, new)))
    assert (done.returncode, said in done.stderr, (tmp_path / ".faultlab").exists()) == (2, True, False), done.stderr


@pytest.mark.parametrize(("word", "said"), [("openhand", "did you mean 'openhands'"), ("gone.py", "there is no file")])
def test_an_unknown_adapter_is_refused(tmp_path, word, said):
    code, document = faultlab_json("run", "--adapter", word, cwd=tmp_path)
    assert (code, document["verdict"], said in document["error"]) == (2, "blocked", True)


@pytest.mark.parametrize(
    "line",
    [
        "        return Target(label=target)",
        '        if target.label == "synced":',
        '        thread = f"/threads/{ask.conversation.id}"',
        "        cursor = {}",
        "        return SeenAnswer()",
        '            if frame.event == "token":',
    ],
    ids=["install", "launch", "invoke", "subscribe", "read_answer", "read_frame"],
)
def test_an_adapter_that_raises_is_blamed_with_its_traceback(tmp_path, line):
    indent = line[: -len(line.lstrip())]
    project = copy_of_tiny(tmp_path, ("adapter.py", f"\n{line}", f"\n{indent}1 / 0\n{line}"))
    done = faultlab("run", "schedules/deploy.yaml", "--json", cwd=project)
    code, document = done.returncode, json.loads(done.stdout)
    said = " ".join([*document["blocked"], *(reason for run in document["runs"] for reason in run["blocked"])])
    assert (code, [each for run in document["runs"] for each in run["contracts"]]) == (3, [])
    assert re.search(r"(?s)the adapter \S+adapter.py failed:\nTraceback.*1 / 0.*ZeroDivisionError", said), said


@pytest.mark.parametrize("words", [("controls",), ("bisect", "delivery/one-turn", "--good", "1", "--bad", "2")])
def test_a_command_that_needs_more_of_an_adapter_says_so(tmp_path, words):
    done = faultlab(*words, cwd=copy_of_tiny(tmp_path))
    assert (done.returncode, "the adapter 'tiny'" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("bug", BUGS)
def test_each_planted_bug_is_caught(tmp_path, bug):
    schedule, code, *_ = BUGS[bug]
    result = api.run(TINY / f"schedules/{schedule}.yaml", adapter=TINY / "adapter.py", target=bug, store=tmp_path)
    assert any(each.signature.startswith(code) and each.is_new for each in result.violations), result
