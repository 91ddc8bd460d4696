"""A command replaces only the files that faultlab wrote, and never repeats a key."""

import pytest

from tests.plugins.tiny import copy_of_tiny
from tests.postmortem.incidents import healthy
from tests.support import faultlab, write_files

MINE = "steps: [settle]\n"
LIVE = ("--upstream", "http://127.0.0.1:9", "--model", "m")  # no request is made


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("a.yaml", "run --junit a.yaml b.yaml"),
        ("a.yaml", "sweep --junit a.yaml b.yaml"),
        ("a.yaml", "import b.yaml --junit a.yaml"),
        ("a.yaml", "known a.yaml"),
        ("a.yaml", "serve b.yaml --journal a.yaml"),
        ("a.yaml", f"serve b.yaml --record a.yaml {' '.join(LIVE)}"),
        ("README.md", "campaign nightly --markdown README.md"),
        ("index.html", "campaign nightly --html index.html"),
        ("index.html", "report --html index.html"),
        ("site/index.html", "report --out site"),
        ("index.html", "report --store ."),
        ("coverage.txt", "run b.yaml --coverage --store ."),
        *((f"docs/matrix.{suffix}", "compare --out docs") for suffix in ("html", "md", "json")),
    ],
)
def test_a_users_file_is_left_alone_and_nothing_is_played(tmp_path, file, command):
    write_files(tmp_path, {file: MINE, "b.yaml": MINE})
    for store in (".faultlab", "."):
        (tmp_path / store / "runs").mkdir(parents=True)
    before = sorted(tmp_path.rglob("*"))
    done = faultlab(*command.split(), cwd=tmp_path)
    assert done.returncode == 2 and file in done.stderr
    assert ((tmp_path / file).read_text(), sorted(tmp_path.rglob("*"))) == (MINE, before)


def test_what_faultlab_wrote_is_replaced(tmp_path):
    project = write_files(copy_of_tiny(tmp_path), {"plan.yaml": "scenarios: [schedules/deploy.yaml]\n", "r.md": ""})
    for command in (
        "compare schedules/deploy.yaml --adapters adapter.py --out docs --junit j.xml",
        "campaign plan.yaml --markdown r.md --html r.html --junit j.xml",
        "report --out site",
        "report latest --html r.html",
    ):
        for _ in range(2):
            done = faultlab(*command.split(), cwd=project)
            assert done.returncode == 0, done.stderr


def test_one_file_cannot_take_two_outputs_and_a_device_takes_any(tmp_path):
    assert "two kinds" in faultlab("campaign", "nightly", "--html", "x", "--junit", "./x", cwd=tmp_path).stderr
    assert (
        "<testsuites"
        in faultlab("import", healthy().save(tmp_path / "c"), "--junit", "/dev/stdout", cwd=tmp_path).stdout
    )


@pytest.mark.parametrize("key", ["sk-abc123def456", "gsk_Abc123Def456", "ABCDEF0123456789"])
def test_a_key_in_the_place_of_its_variable_is_not_repeated(tmp_path, key):
    write_files(tmp_path, {"a.yaml": MINE, "replies.yaml": "conversations: {main: {replies: [text: Hi]}}"})
    for words in (
        ("run", "a.yaml", *LIVE, "--key-env", key, "--json"),
        ("serve", "replies.yaml", *LIVE, f"--key-env={key}"),
        ("list", "--key-env", key),
    ):
        done = faultlab(*words, cwd=tmp_path)
        assert done.returncode and "never the key" in done.stderr
        assert key not in done.stdout + done.stderr + "".join(p.read_text() for p in tmp_path.rglob("*") if p.is_file())
