"""`make tutorials`: each tutorial, followed with the built wheel in an empty folder. And the README's output.

A block with a `title` is saved under that name, an `sh` block is run, and in a `console` block each `$` line is run and
must print the lines that follow it, in order. There, `…` stands for any text.
"""

import os
import re
import subprocess

import pytest

from tests.plugins.proof import UV, programs, wheel  # noqa: F401
from tests.support import ROOT

BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```$', re.MULTILINE)
PAGES = sorted((ROOT / "docs/tutorials").glob("*.md"))


@pytest.fixture(scope="module")
def environment(programs, target):  # noqa: F811
    locked = ["--constraint", ROOT / "requirements.lock"]
    subprocess.run([UV, "pip", "install", "--quiet", "--python", programs.parent, *locked, "pip", "pytest"], check=True)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "PYTHONPATH"))}
    return inherited | {"PATH": f"{programs}:{os.environ['PATH']}"}


def follow(blocks, folder, environment):
    def run(script):
        how = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(["bash", "-ec", script], text=True, timeout=900, **how)

    for language, title, text in blocks:
        if title:
            (folder / title).write_text(text)
        elif language == "sh":
            assert (done := run(text)).returncode == 0, done.stdout
        elif language == "console":
            for command, *wanted in (part.splitlines() for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]):
                done = run(command)
                lines = iter(done.stdout.splitlines())
                for line in wanted:
                    pattern = ".*".join(map(re.escape, line.split("…")))
                    assert any(re.fullmatch(pattern, each) for each in lines), (
                        f"{command}: no {line!r} in\n{done.stdout}"
                    )
                said = re.search(r"exit code (\d)", "".join(wanted))
                assert done.returncode == (int(said[1]) if said else 0), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_tutorial_works_as_it_is_written(page, environment, tmp_path):
    follow(BLOCK.findall(page.read_text()), tmp_path, environment)


def test_the_readme_shows_what_is_printed(environment, tmp_path):
    [block] = [block for block in BLOCK.findall((ROOT / "README.md").read_text()) if block[0] == "console"]
    follow([block], tmp_path, environment)
