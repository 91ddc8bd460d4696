import pytest

from lab.agents.openhands.source import code_in, find_source
from lab.agents.openhands.target import PACKAGES
from lab.errors import InputError
from lab.hosts.installing.git import check_out, without_credentials
from tests.support import git

MODULE = "openhands-sdk/openhands/sdk/code.py"


def lay_out(folder, name_of=str):
    for package in PACKAGES:
        project = folder / name_of(package)
        code = project / "openhands" / package.removeprefix("openhands-")
        code.mkdir(parents=True)
        (code / "code.py").write_text("first")
        (project / "pyproject.toml").write_text(f'[project]\nname = "{package}"\n')
    return folder


@pytest.fixture
def repository(tmp_path):
    """`main` and the tag `v1` hold "first", the branch `fix/it` "second", and a pull request "third"."""
    folder = lay_out(tmp_path / "repository")
    git(folder, "init", "-qb", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "first")
    git(folder, "update-ref", "refs/tags/v1", "HEAD")
    git(folder, "checkout", "-q", "--detach")
    for text, ref in (("second", "refs/heads/fix/it"), ("third", "refs/pull/7/head")):
        (folder / MODULE).write_text(text)
        git(folder, "commit", "-qam", text)
        git(folder, "update-ref", ref, "HEAD")
    git(folder, "checkout", "-q", "main")
    return folder


@pytest.mark.parametrize("name_of", [str, lambda name: name.replace("-", "_") + "-1.58.2"], ids=["checkout", "sdists"])
def test_both_layouts_give_one_package(tmp_path, name_of):
    code = code_in(find_source(lay_out(tmp_path / "source", name_of), "source").read())
    assert set(map(str, code)) == {f"openhands/{name}/code.py" for name in ("agent-server", "sdk", "tools")}


def test_an_edit_changes_the_code_and_not_the_dependencies(tmp_path):
    source = find_source(lay_out(tmp_path), "source")
    code, dependencies = code_in(source.read()), source.dependencies_digest
    (tmp_path / MODULE).with_suffix(".pyc").touch()
    assert code_in(source.read()) == code
    (tmp_path / MODULE).write_text("other")
    assert (code_in(source.read()) != code, source.dependencies_digest) == (True, dependencies)


def test_one_project_of_the_three_is_refused_with_what_to_give(tmp_path):
    with pytest.raises(InputError, match="give the root of a checkout"):
        find_source(lay_out(tmp_path) / "openhands-sdk", "openhands-sdk")


@pytest.mark.parametrize(
    ("revision", "text"), [("main", "first"), ("v1", "first"), ("fix/it", "second"), ("refs/pull/7/head", "third")]
)
def test_a_git_target_is_any_ref(repository, tmp_path, revision, text):
    assert (check_out(f"git+{repository.as_uri()}@{revision}", tmp_path)[0] / MODULE).read_text() == text


def test_a_revision_that_does_not_exist_is_named(repository, tmp_path):
    with pytest.raises(InputError, match="cannot check out nope"):
        check_out(f"git+{repository.as_uri()}@nope", tmp_path)


def test_from_a_git_hook_the_users_repository_is_left_alone(repository, tmp_path, monkeypatch):
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(repository / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(repository / ".git/index"))
        folder, _ = check_out(f"git+{repository.as_uri()}@fix/it", tmp_path)
    assert git(repository, "status", "--short", "--branch") == "## main"
    assert (folder / MODULE).read_text() == "second"


def test_a_label_keeps_no_credentials():
    assert without_credentials("git+https://me:token@example.com/a.git@main") == "git+https://example.com/a.git@main"
    assert without_credentials("git+ssh://git@example.com/a.git@main") == "git+ssh://git@example.com/a.git@main"
