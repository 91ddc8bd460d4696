import tempfile
from pathlib import Path

import pytest

from lab.agents.openhands.target import PACKAGES
from lab.errors import InputError
from lab.packs.admission.candidate import take
from tests.support import git, write_files

CODE = "openhands-sdk/openhands/sdk/a.py"


@pytest.fixture
def source(tmp_path):
    files = {f"{name}/pyproject.toml": f'[project]\nname = "{name}"' for name in PACKAGES}
    folder = write_files(tmp_path / "source", files | {CODE: "one", ".gitignore": ".env"})
    git(folder, "init", "-qb", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "first")
    return folder


def taken(word, base=None, under=None):
    scratch = Path(tempfile.mkdtemp(dir=under or word.parent))
    return take(str(word), base, scratch)[0], scratch / "sources"


def test_a_revision_is_claimed_only_for_exactly_its_files(source):
    first = git(source, "rev-parse", "HEAD")
    write_files(source, {"openhands-sdk/.env": "a secret", "conftest.py": "not in a project"})
    clean, copy = taken(source)
    assert (clean.revision, list(copy.rglob(".env")), list(copy.rglob("conftest.py"))) == (first, [], [])
    for name in (CODE, "openhands-sdk/untracked.py"):
        write_files(source, {name: "two"})
        assert (taken(source)[0].revision, taken(source)[0].digest == clean.digest) == (None, False)
        with pytest.raises(InputError, match="differ from its last commit"):
            taken(source, "main")
        git(source, "checkout", "-q", "--", ".")


def test_the_merge_base_is_the_same_from_a_folder_and_a_url(source):
    first = git(source, "rev-parse", "HEAD")
    git(source, "commit", "-qm", "main goes on", "--allow-empty")
    git(source, "checkout", "-qb", "change", first)
    git(source, "commit", "-qam", "second", "--allow-empty")
    here, fetched = taken(source, "main")[0], taken(f"git+{source.as_uri()}@change", "main", source.parent)[0]
    assert (here.merge_base, here.revision) == (first, git(source, "rev-parse", "HEAD"))
    assert (fetched.merge_base, fetched.revision, fetched.digest) == (first, here.revision, here.digest)


def test_no_link_is_followed_and_no_configured_command_is_run(source, tmp_path):
    (tmp_path / "key").write_text("a secret")
    (source / "openhands-sdk/openhands/sdk/b.py").symlink_to(tmp_path / "key")
    git(source, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    [copy] = taken(source)[1].rglob("b.py")
    assert copy.is_symlink() and not (tmp_path / "ran").exists()
    (source / "openhands-tools").rename(tmp_path / "elsewhere")
    (source / "openhands-tools").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="outside the source"):
        taken(source)
