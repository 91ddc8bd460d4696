import json
import os
from pathlib import Path

import pytest

from tests.support import ROOT, faultlab, faultlab_json

PUBLIC = Path(os.environ.get("FAULTLAB_HISTORIES", ROOT.parent / "shared/histories"))
STALE = """\
{"process": 0, "type": "invoke", "f": "send", "value": "\\u001b[2J"}
{"process": 0, "type": "ok", "f": "send"}
{"process": 1, "type": "invoke", "f": "read"}
{"process": 1, "type": "ok", "f": "read", "value": []}
"""


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="FAULTLAB_HISTORIES names no folder of Porcupine's test histories")
@pytest.mark.parametrize(("folder", "model"), [("jepsen", "register"), ("kv", "kv")])
def test_the_public_histories_get_porcupines_verdicts(folder, model):
    expected = json.loads((PUBLIC / "expected.json").read_text())
    names = [name for name in expected if name.startswith(folder)]
    code, found = faultlab_json("linearize", *names, "--model", model, cwd=PUBLIC)
    assert code == 1
    assert {each["file"]: each["verdict"] for each in found} == {
        name: "blocked" if not (PUBLIC / name).stat().st_size else "pass" if expected[name] else "fail"
        for name in names
    }
    assert all(each["minimal"] and each["conflict"] for each in found if each["verdict"] == "fail")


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
