"""What is printed by default, and what only with `--verbose`."""

import shlex

from lab.cli.help import JOBS
from lab.cli.parser import make_parser
from lab.report import progress
from tests.plugins.tiny import copy_of_tiny
from tests.support import faultlab, faultlab_json, result


def test_a_clean_run_is_the_guarantees_and_one_line_and_a_failure_five_more(tmp_path):
    project, both = copy_of_tiny(tmp_path), ("schedules/deploy.yaml", "schedules/crash-in-command.yaml")
    clean = faultlab("run", *both, cwd=project)
    assert ((clean.stdout + clean.stderr).count("\n"), clean.stdout.splitlines()[-1][:14]) == (13, "2 runs: 2 pass")

    sentence, page, command, *guarantees, counts = faultlab(
        "run", *both, "--target", "rerun-after-crash", "--repeat", "2", cwd=project
    ).stdout.splitlines()
    assert (
        sentence.startswith(f"new  {both[1]}: ") and "EFFECT-ONCE-001/duplicated" in sentence and "2 runs" in sentence
    )
    assert (project / page.split()[1]).is_file() and counts.startswith("4 runs: ")
    assert (len(guarantees), guarantees[0].split()[0]) == (14, "broken")
    assert [each.split(":")[0].strip() for each in guarantees[1:3]] == ["Usual fix", "Repeat it"]
    again = faultlab(*shlex.split(command)[2:], "--verbose", cwd=project)
    assert again.returncode == 1 and "What happened:" in again.stdout and " pass\n" in again.stdout


def test_a_sweep_says_its_size_first_and_lists_what_it_had_no_time_for(tmp_path):
    argv = ("sweep", "schedules/deploy.yaml", "--faults", "restart", "--minutes", "0.00001")
    done = faultlab(*argv, cwd=copy_of_tiny(tmp_path))
    assert done.stderr.startswith("Sweeping: ") and " runs, about " in done.stderr
    assert done.returncode == 3 and "not played: restart at " in done.stdout
    cells = faultlab_json(*argv, cwd=tmp_path)[1]["matrix"]
    assert [cell["run"] is None for cell in cells] == [cell["verdict"] == "not-run" for cell in cells]
    assert {cell["same_as"] for cell in cells} - {None} < {cell["point"] for cell in cells if not cell["same_as"]}
    assert any(cell["same_as"] for cell in cells)


def test_long_work_tells_a_log_a_few_times_how_long_is_left(monkeypatch, capsys):
    clock = [1.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    display = progress.ProgressDisplay(800)
    for _ in range(800):
        display.running("s")
        clock[0] += 3
        display.finished(result())
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[0], lines[-1]) == (7, "[100/800] about 35 min left", "[700/800] about 5 min left")


def test_the_help_has_each_command_under_one_job():
    parser, names = make_parser()
    assert sorted(name for group in JOBS.values() for name in group) == sorted(names)
    assert "find bugs:\n  sweep " in parser.format_help()
