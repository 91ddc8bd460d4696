"""`run --watch`."""

import shutil

import pytest

from lab.hosts.edits import changed, stamps
from tests.packs.admission.sources import release_source
from tests.plugins.tiny import copy_of_tiny
from tests.support import faultlab, watching, write_files


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def test_it_follows_schedules_contracts_and_the_agent_and_plays_what_failed_first(tmp_path):
    project = copy_of_tiny(tmp_path)
    with watching("schedules/approve.yaml", "schedules/deploy.yaml", "-v", "--jobs", "1", cwd=project) as watch:
        assert "2 runs: 2 pass" in watch.until("Watching")

        edit(project / "schedules/deploy.yaml", "steps:\n", "steps:\n  - expect: {effects: {deploy: 7}}\n")
        said = watch.until("Watching")
        assert "Edited: schedules/deploy.yaml" in said and "[1/1] schedules/deploy.yaml" in said
        assert "schedules/deploy.yaml was pass, now fail; now shows EXPECT-001/unmet" in said

        edit(project / "contracts/tests_first.py", "def judge", "def judge(:")
        assert "no verdict: " in (said := watch.until("Watching")) and "SyntaxError" in said and "pass" not in said

        edit(project / "contracts/tests_first.py", "def judge(:", "def judge")
        said = watch.until("Watching")
        assert "[1/2] schedules/deploy.yaml" in said and "Changed: nothing" in said

        edit(project / "contracts/tests_first.py", "not in tested", "in tested")
        assert "now shows TESTS-FIRST-001/untested" in watch.until("Watching")

        edit(project / "server.py", "import ", "import no_such_module, ")
        assert "no_such_module" in watch.until("Watching")
        watch.process.terminate()
        assert watch.process.wait() == 3


def test_runs_during_which_a_file_was_edited_are_not_judged(tmp_path):
    project = copy_of_tiny(tmp_path)
    slow = "steps: [{send: Go}]\nconversations: {main: {replies: [{calls: [{shell: 'touch %s'}]}]}}\n"
    (project / "slow.yaml").write_text(slow % (project / "server.py"))
    with watching("slow.yaml", "--writable", project, cwd=project) as watch:
        assert "exit code" not in watch.until("are not judged")
        assert "server.py" in watch.until("Edited")


@pytest.mark.server
@pytest.mark.slow
def test_an_edit_of_the_servers_source_is_what_runs_next_also_after_a_syntax_error(tmp_path):
    source = shutil.copytree(release_source(), tmp_path / "source")
    module = source / "openhands-agent-server/openhands/agent_server/session_socket.py"
    with watching("replay/from-start", "--target", source, cwd=tmp_path) as watch:
        assert "1 run: 1 pass" in watch.until("Watching")
        edit(module, "after_seq + 1", "after_seq +* 1")
        said = watch.until("Watching")
        assert "session_socket.py:" in said and "SyntaxError" in said and "1 blocked" in said
        edit(module, "after_seq +* 1", "after_seq + 2")
        said = watch.until("Watching")
        assert "now shows WS-REPLAY-001/missing" in said and "Loading" not in said
        edit(module, "after_seq + 2", "after_seq + 1")
        assert "no longer shows WS-REPLAY-001/missing" in watch.until("Watching")


def test_an_edit_a_new_file_and_a_removal_count_and_litter_does_not(tmp_path):
    write_files(tmp_path, {"a.py": "1", "b.py": "1"})
    before = stamps([str(tmp_path)])
    litter = ("__pycache__/a.pyc", ".a.py.swp", "a.py~", "run.log", "env/pyvenv.cfg", "env/lib/x.py", "store/x")
    write_files(tmp_path, dict.fromkeys([*litter, "a.py", "new/c.py"], "2"))
    (tmp_path / "b.py").unlink()
    after = stamps([str(tmp_path)], {str(tmp_path / "store")})
    assert changed(before, after) == [str(tmp_path / name) for name in ("a.py", "b.py", "new/c.py")]


def test_it_refuses_what_needs_an_end():
    done = faultlab("run", "delivery/one-turn", "--watch", "--coverage")
    assert (done.returncode, done.stderr) == (2, "faultlab: --watch does not go with --coverage\n")
