"""`--coverage` and `--diff`, for the commands that take them."""

from argparse import Namespace
from pathlib import Path

from lab.agents.registry import default_release
from lab.cli.options import baseline, target_of
from lab.errors import InputError
from lab.explore.code_coverage import measure
from lab.report.coverage import CodeCoverage, as_text, print_coverage
from lab.report.terminal import console
from lab.runner.batch import Runner


def prepare_coverage(runner: Runner, arguments: Namespace) -> None:
    """Check that the target's code can be had, before the runs and not after."""
    if arguments.diff is not None and not arguments.coverage:
        raise InputError("--diff goes with --coverage")
    if not arguments.coverage:
        return
    if arguments.diff is None and runner.supplies.install(target_of(arguments)).sources:
        arguments.diff = baseline(arguments) or default_release()
    for spec in filter(None, [target_of(arguments), arguments.diff]):
        if not runner.supplies.code(spec).functions:
            raise InputError(f"--coverage finds no function in {spec}")


def coverage_of(runner: Runner, arguments: Namespace) -> CodeCoverage | None:
    if not (arguments.coverage and runner.results):
        return None
    coverage = measure(runner, target_of(arguments), arguments.diff)
    _file(arguments).write_text(as_text(coverage), encoding="utf-8")
    return coverage


def show_coverage(coverage: CodeCoverage | None, arguments: Namespace) -> dict[str, object]:
    """Print the coverage, unless under `--json`, and return what it adds to the JSON."""
    if coverage and not arguments.json:
        print_coverage(console(), coverage, _file(arguments))
    return {"code_coverage": coverage} if coverage else {}


def _file(arguments: Namespace) -> Path:
    return Path(arguments.store).absolute() / "coverage.txt"
