"""`init`, the project's settings, and `conform`."""

import pytest

from lab.cli import settings
from lab.cli.parser import make_parser
from tests.plugins.tiny import copy_of_tiny
from tests.support import faultlab, faultlab_json


def filled_in(*words):
    arguments = make_parser()[0].parse_args(words)
    settings.fill_in(arguments, settings.read_settings() if arguments.reads_settings else {})
    return arguments


@pytest.mark.slow
def test_init_starts_a_project_that_passes(tmp_path, target):
    assert faultlab("init", "my prøject", "--contracts", "rules", cwd=tmp_path).returncode == 0
    code, document = faultlab_json("run", "schedules", cwd=tmp_path / "my prøject")
    verdicts = {each["id"]: each["verdict"] for each in document["runs"][0]["contracts"]}
    assert (code, verdicts["EFFECT-ONCE-001"], verdicts["NO-WIPE-001"]) == (0, "pass", "pass")


def test_the_skeleton_loads_and_says_what_it_is(tmp_path):
    assert faultlab("init", "--adapter", "shop_bot.py", cwd=tmp_path).returncode == 0
    code, document = faultlab_json("conform", cwd=tmp_path)
    assert (code, document["adapter"], "fill in each TODO" in document["blocked"][0]) == (3, "shop-bot", True)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "agent.py").write_text("mine")
    assert faultlab_json("init", "--adapter", "agent.py", cwd=tmp_path)[1]["kept"] == ["agent.py"]
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert faultlab("init", "--contracts", "rules", cwd=tmp_path).returncode == 2
    assert ({path: path.read_bytes() for path in tmp_path.rglob("*.*")}, before[tmp_path / "agent.py"]) == (
        before,
        b"mine",
    )


@pytest.mark.parametrize(("file", "table"), [("faultlab.toml", ""), ("pyproject.toml", "[tool.faultlab]\n")])
def test_settings_are_defaults_that_the_gate_never_reads(tmp_path, monkeypatch, file, table):
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).write_text(f'{table}adapter = "a.py"\ntarget = "t"\nstore = "s"\ncontracts = "c"')
    run = filled_in("run")
    assert (run.adapter, run.target, run.store, run.contracts) == ("a.py", "t", "s", ["c"])
    assert filled_in("run", "--target", "other").target == "other"
    assert filled_in("run", "--adapter", "openhands").target is None
    assert filled_in("admit", "--target", "x", "--owner", "o").store == ".faultlab"
    assert filled_in("verify", "e", "--owner", "o").target is None


@pytest.mark.parametrize(
    ("text", "said"),
    [('adaptor = "a"', "did you mean 'adapter'"), ("target = 1.58", "in quotes"), ("[", "faultlab.toml")],
)
def test_bad_settings_are_refused(tmp_path, text, said):
    (tmp_path / "faultlab.toml").write_text(text)
    done = faultlab("list", cwd=tmp_path)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_conform_finds_each_mistake_of_an_adapter_and_nothing_else(tmp_path):
    project = copy_of_tiny(
        tmp_path,
        ("adapter.py", '"approve", "reject", "interrupt", ', ""),
        ("adapter.py", "survives_restart=True", "survives_restart=False"),
        ("adapter.py", 'call_id=item["call"]', "call_id=None"),
        ("adapter.py", "next_page=True", "next_page=False"),
        ("adapter.py", "except (ValueError, LookupError, TypeError)", "except ValueError"),
    )
    code, document = faultlab_json("conform", cwd=project)
    failed = {each["name"] for each in document["checks"] if each["verdict"] == "fail"}
    assert (code, failed) == (1, {"conformance/effect", "conformance/history", "reader"})
