import json
import subprocess
from pathlib import Path

import pytest

from benchmarks.against_porcupine import for_porcupine
from lab.history.formats import read_history
from tests.support import ROOT, faultlab, faultlab_json

STALE = """\
{"process": 0, "type": "invoke", "f": "send", "value": "\\u001b[2J"}
{"process": 0, "type": "ok", "f": "send"}
{"process": 1, "type": "invoke", "f": "read"}
{"process": 1, "type": "ok", "f": "read", "value": []}
"""


@pytest.fixture(scope="module")
def porcupine(need, tmp_path_factory):
    """Builds the pinned Porcupine. Returns the program, and the folder of histories that comes with its module."""
    need("go")
    module, program = ROOT / "benchmarks/porcupine", tmp_path_factory.mktemp("porcupine") / "porcupine"
    subprocess.run(["go", "build", "-buildvcs=false", "-o", program], cwd=module, check=True)
    where = ["go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine"]
    return program, Path(subprocess.check_output(where, cwd=module, text=True).strip(), "test_data")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "model", "linearizable", "not_linearizable"),
    [("jepsen", "register", 23, 79), ("jepsen", "strict-register", 23, 79), ("kv", "kv", 3, 3)],
)
def test_porcupines_histories_get_its_verdicts(porcupine, folder, model, linearizable, not_linearizable):
    program, data = porcupine
    files = sorted((data / folder).iterdir())
    full = [file for file in files if file.stat().st_size]
    given = "\n".join(for_porcupine(model, read_history(file).operations) for file in full)
    theirs = [json.loads(line)[0] for line in subprocess.check_output([program], input=given, text=True).splitlines()]
    assert (theirs.count(True), theirs.count(False)) == (linearizable, not_linearizable)
    expected = {file: "pass" if ok else "fail" for file, ok in zip(full, theirs, strict=True)}
    code, found = faultlab_json("linearize", *files, "--model", model)
    assert (code, [each["verdict"] for each in found]) == (1, [expected.get(file, "blocked") for file in files])
    assert all(each["minimal"] and each["conflict"] for each in found if each["verdict"] == "fail")


def lines(*entries):
    return "\n".join(f"{{:process 0, :type :{kind}, :f :{f}, :value {value}}}" for kind, f, value in entries)


def done(f, value, ending="ok"):
    return ("invoke", f, value), (ending, f, value)


FAILED_CAS = lines(*done("write", 1), *done("cas", "[1 2]", "fail"))
KEYED = lines(*done("write", "[7 1]"), *done("write", "[8 5]"), *done("cas", "[7 [1 2]]"))
KEYED += lines(("invoke", "read", "[7 nil]"), ("ok", "read", "[7 2]")).replace("{", "\n{")


@pytest.mark.parametrize(
    ("text", "options", "code", "said"),
    [
        (FAILED_CAS, [], 0, "--model strict-register"),
        (FAILED_CAS, ["--model", "strict-register"], 1, "did not find 1"),
        (KEYED, [], 0, "--keys none"),
        (KEYED, ["--keys", "none"], 1, "no operation can have left the register so"),
        (KEYED.replace("[7 2]", "[7 1]"), [], 1, "on key 7"),
        (f"({FAILED_CAS})", [], 0, "2 operations"),
        (f"({FAILED_CAS})".replace("\n", " "), ["--model", "strict-register"], 1, "invoked by entries 1 and 3"),
        ("0\t:invoke\t:write\t1\n0\t:info\t:write\t1\tit said\n  no leader\n", [], 0, "1 operations"),
    ],
)
def test_jepsens_files_mean_what_they_mean_to_jepsen(tmp_path, text, options, code, said):
    (tmp_path / "h").write_text(text)
    result = faultlab("linearize", "h", "--model", "register", *options, cwd=tmp_path)
    assert result.returncode == code
    assert said in " ".join(result.stdout.split())


def test_verdicts_and_exit_codes(tmp_path):
    files = {"good": STALE.replace("[]", '["\\u001b[2J"]'), "stale": STALE, "empty": "\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert [faultlab("linearize", name, "--model", "log", cwd=tmp_path).returncode for name in files] == [0, 1, 3]
    said = faultlab("linearize", *files, "--model", "log", cwd=tmp_path).stdout
    assert r"read 3 began after send 1 of '\x1b[2J' was acknowledged, and lacks it" in said
    assert "3 histories: 1 pass, 1 fail, 1 blocked (exit code 1)" in said


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (STALE + "{", [], "h:5: not valid JSON"),
        (STALE.replace("[]", "7"), [], "h:4: a read of a log returns a list"),
        (STALE * 2, [], "h:5: send 1 also sent"),
        (STALE, ["--model", "kv"], "h:1: unknown operation of a key-value store 'send'"),
        (STALE, ["--timeout", "soon"], "--timeout: bad duration"),
    ],
)
def test_bad_input_gives_its_line_and_cause(tmp_path, text, options, said):
    (tmp_path / "h").write_text(text)
    done = faultlab("linearize", "h", "--model", "log", *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
