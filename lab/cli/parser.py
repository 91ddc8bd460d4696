"""The commands and their options."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn

from lab.cli.gate.parser import add_gate_commands
from lab.cli.help import epilog
from lab.errors import InputError

_DIALECTS = "openai-chat, openai-responses, anthropic, gemini"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def _count(most: int, least: int = 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {most:,}, found {text!r}")
        return int(text)

    return parse


def _minutes(text: str) -> float:
    if not (re.fullmatch(r"[0-9]{0,5}\.?[0-9]{1,5}", text) and float(text)):
        raise argparse.ArgumentTypeError(f"expected a number of minutes above zero, found {text!r}")
    return float(text)


def make_parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = _Parser(
        prog="faultlab",
        description="Breaks an LLM agent server at exact moments, and judges what outside witnesses saw.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(metavar="COMMAND", help="one of those below; each has its own --help")

    def command(
        name: str, handler: str, about: str, *, store: bool = True, plugins: bool = True, under: Any = commands
    ) -> argparse.ArgumentParser:
        """Add a command with the common options. Without `plugins`, it reads no settings either."""
        listed = {} if under is commands else {"help": about}  # the epilog lists the top ones
        sub: argparse.ArgumentParser = under.add_parser(name, description=about, allow_abbrev=False, **listed)
        sub.set_defaults(handler=handler, reads_settings=plugins)
        sub.add_argument("--json", action="store_true", help="print one JSON document on standard output")
        sub.add_argument("-v", "--verbose", action="store_true", help="print the details too")
        if store:
            sub.add_argument("--store", metavar="DIR", help="where runs are kept (default: .faultlab)")
        if plugins:
            sub.add_argument(
                "--adapter",
                metavar="NAME",
                help="the agent: openhands (the default), codex, gemini, opencode, acp, aegra, adk, "
                "another that is installed, an agent file (FILE.yaml), or FILE.py",
            )
            sub.add_argument(
                "--contracts", action="append", metavar="DIR", help="also judge by the contracts in this folder"
            )
        return sub

    def plays(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--stock", action="store_true", help="start each server as its users do, not by forking")
        sub.add_argument("--allow", action="append", metavar="HOST:PORT", help="let the agent connect to this too")
        sub.add_argument("--writable", action="append", metavar="DIR", help="let the agent write in this folder too")
        sub.add_argument(
            "--no-containment", action="store_true", help="let the agent reach and change all that you can"
        )
        installs(sub)
        sub.set_defaults(baseline=None, known=None, repeat=1, proxy="exact", toxiproxy=None, upstream=None)

    def installs(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "--jobs", type=_count(256), metavar="N", help="runs at a time (default: what the machine can carry)"
        )
        sub.add_argument(
            "--python", metavar="PATH", help="the Python of an agent file; or one to install the server with"
        )

    def targets(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "--target",
            metavar="T",
            help="a release; for openhands, also a source folder, git+URL@REV or docker:IMAGE; for acp, a command",
        )
        sub.add_argument(
            "--baseline", metavar="RELEASE", help="whose known defects apply to a target that is not a release"
        )

    def judges(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--strict", action="store_true", help="fail on known violations too")
        sub.add_argument("--known", metavar="FILE", help="the project's known defects, in place of the shipped list")
        sub.add_argument("--junit", metavar="FILE", help="also write JUnit XML")

    def covers(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "--coverage", action="store_true", help="report which of the target's functions and routes ran"
        )
        sub.add_argument(
            "--diff", metavar="T", help="and which that differ from this target's did not (for a source: the baseline)"
        )

    def follows(sub: argparse.ArgumentParser, purpose: str) -> None:
        sub.add_argument("--contract", metavar="ID", help=f"{purpose} a violation of this contract")
        sub.add_argument("--code", metavar="CODE", help="and only one with this code")

    def passes_through(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--upstream", metavar="URL", help="take the model's words from this real provider")
        sub.add_argument("--model", metavar="NAME", help="the upstream's model")
        sub.add_argument(
            "--key-env",
            default="FAULTLAB_UPSTREAM_KEY",
            metavar="NAME",
            help="the variable that holds its key (default: %(default)s)",
        )
        sub.add_argument(
            "--max-requests",
            type=_count(10**6),
            default=20,
            metavar="N",
            help="to the upstream, in each run (default: %(default)s)",
        )
        sub.add_argument("--allow-shell", action="store_true", help="really run the live model's tool calls")

    def investigates(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "--attempts", type=_count(100), default=3, metavar="N", help="stock runs of each new violation (default: 3)"
        )
        plays(sub)
        judges(sub)

    init = command(
        "init",
        "project.init:init",
        "start a project: an agent file to fill in, and settings",
        store=False,
        plugins=False,
    )
    init.add_argument("folder", nargs="?", default=".", metavar="DIR", help="where (default: here)")
    init.add_argument(
        "--adapter", metavar="NAME", help="FILE.yaml (default: agent.yaml) or FILE.py to write; or an installed adapter"
    )
    init.add_argument("--contracts", metavar="DIR", help="also write a first contract of your own there")

    conform = command("conform", "play.conform:conform", "check that an agent file or an adapter fits its agent")
    targets(conform)
    plays(conform)

    run = command("run", "play.run:run", "run schedules and judge them")
    run.add_argument(
        "scenarios",
        nargs="*",
        metavar="SCENARIO",
        help="a shipped scenario or family, a file or a folder (default: all shipped)",
    )
    run.add_argument("--repeat", type=_count(100_000), default=1, metavar="N", help="run each N times")
    run.add_argument(
        "--watch",
        action="store_true",
        help="stay warm, and play again after each edit of the source, a schedule or a contract",
    )
    run.add_argument(
        "--against",
        metavar="T",
        help="also play on this target, and report all that differs; for an agent file, another copy of its folder",
    )
    run.add_argument("--control", metavar="NAME", help="plant a fault that the oracles must catch")
    run.add_argument("--proxy", choices=("exact", "toxiproxy"), default="exact", help="what breaks the links")
    run.add_argument("--toxiproxy", metavar="HOST:PORT", help="use this Toxiproxy, instead of starting one from PATH")
    for add in (targets, plays, judges, covers):
        add(run)

    follows(run, "let the exit code depend only on")
    run.add_argument("--dialect", metavar="NAME", help="have every conversation speak this: " + _DIALECTS)
    passes_through(run)

    providers = command(
        "providers", "play.providers:providers", "run every dialect with every quirk, and print the matrix"
    )
    providers.add_argument("--target", action="append", metavar="T", help="as for run; give two to see what changed")
    providers.set_defaults(many_targets=True)
    providers.add_argument("--baseline", metavar="RELEASE", help="as for run")
    providers.add_argument("--dialects", action="append", metavar="LIST", help="some of " + _DIALECTS)
    providers.add_argument("--quirks", action="append", metavar="LIST", help="the rows to run (default: all)")
    plays(providers)
    judges(providers)

    compare = command(
        "compare", "play.matrix:compare", "play the portable suite on several agents, and write the matrix"
    )
    compare.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="as for run (default: portable)")
    compare.add_argument(
        "--adapters", action="append", metavar="LIST", help="each NAME or NAME=TARGET (default: all that are shipped)"
    )
    compare.add_argument("--out", metavar="DIR", help="where to write it (default: in the store)")
    compare.add_argument("--strict", action="store_true", help="as for run")
    compare.add_argument("--junit", metavar="FILE", help="also write JUnit XML")
    plays(compare)

    serve = command("serve", "play.serve:serve", "play a schedule's replies to any agent")
    serve.add_argument("file", metavar="FILE", help="a schedule of one conversation, with no steps")
    serve.add_argument(
        "--port", type=_count(65535, 0), default=0, metavar="N", help="on 127.0.0.1 (default: a free one)"
    )
    serve.add_argument("--journal", metavar="FILE", help="add each request and chunk to this file, as JSON lines")
    serve.add_argument("--record", metavar="FILE", help="at the end, write what the upstream said as a schedule")
    passes_through(serve)

    sweep = command("sweep", "search.exploring:sweep", "try each fault at the points that a scenario passes")
    sweep.add_argument("scenario", metavar="SCENARIO", help="a shipped scenario or a file")
    faults = "restart, interrupt, pause, message, reject, reconnect, write, takeover"
    sweep.add_argument("--faults", action="append", metavar="LIST", help=f"some of {faults}")
    sweep.add_argument(
        "--points",
        action="append",
        metavar="LIST",
        help="points, their beginnings or patterns, as in effect,store/*/action",
    )
    sweep.add_argument("--all", action="store_true", help="also play the points that leave the same state as another")
    sweep.add_argument("--minutes", type=_minutes, metavar="M", help="start no run of the sweep after this long")
    sweep.add_argument(
        "--seed", type=_count(10**18, 0), metavar="N", help="draw other texts, calls and settings than the scenario's"
    )
    sweep.add_argument("--pairs", type=_count(10**6), metavar="N", help="then play this many runs with a second fault")
    explore = command("explore", "search.exploring:explore", "generate schedules, run them and shrink what they find")
    explore.add_argument(
        "--seed",
        type=_count(10**18, 0),
        metavar="N",
        help="the same seed gives the same schedules (default: a fresh one)",
    )
    explore.add_argument("--runs", type=_count(10**6), metavar="N", help="how many schedules (default: 100)")
    explore.add_argument("--minutes", type=_minutes, metavar="M", help="start no schedule after this long")
    for sub in (sweep, explore):
        covers(sub)
        sub.add_argument("--no-shrink", action="store_true", help="only list the findings")
        targets(sub)
        investigates(sub)

    mutate = command(
        "mutate", "search.mutate:mutate", "make small regressions of the target, and count those that are caught"
    )
    mutate.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="as for run (default: all shipped)")
    mutate.add_argument("--files", action="append", metavar="LIST", help="patterns, as in '*/event_service.py'")
    mutate.add_argument("--mutants", type=_count(10**5), default=20, metavar="N", help="how many (default: 20)")
    mutate.add_argument("--skip", type=_count(10**5, 0), default=0, metavar="N", help="leave out the seed's first N")
    mutate.add_argument("--seed", type=_count(10**18, 0), default=0, metavar="N", help="draws the mutants (default: 0)")
    mutate.add_argument("--only", action="append", metavar="LIST", help="these mutants, by id")
    mutate.add_argument("--most", type=_count(10**5), metavar="N", help="scenarios for each mutant (default: all)")
    mutate.add_argument("--minutes", type=_minutes, metavar="M", help="start no run after this long")
    mutate.add_argument(
        "--harmless", metavar="FILE", help="a mapping from a mutant's id to why no user could notice it"
    )
    mutate.add_argument("--against", action="store_true", help="also count a difference from the target as it is")
    targets(mutate)
    plays(mutate)

    model = command("model", "search.model:model", "check formal models, and play their traces on the real server")
    model.add_argument("models", nargs="*", metavar="MODEL", help="a shipped model or FILE.als (default: all shipped)")
    for add in (targets, plays, judges):
        add(model)

    shrink = command(
        "shrink", "search.exploring:shrink", "make a failing run's schedule minimal, and write a repair brief"
    )
    shrink.add_argument("run", nargs="?", default="latest", metavar="RUN", help="a run's id, its folder or latest")
    follows(shrink, "keep")
    investigates(shrink)

    bisect = command("bisect", "search.comparing:bisect", "find the release that broke or fixed a scenario")
    bisect.add_argument("scenario", metavar="SCENARIO", help="a shipped scenario or a file")
    bisect.add_argument("--good", required=True, metavar="RELEASE", help="one without the violation, older or newer")
    bisect.add_argument("--bad", required=True, metavar="RELEASE", help="one with it")
    follows(bisect, "follow")
    bisect.add_argument(
        "--against",
        nargs="?",
        const="",
        metavar="TEXT",
        help="follow the differences between the two releases instead, or only those that hold this text",
    )
    plays(bisect)

    relations = command(
        "relations", "search.comparing:relations", "check that harmless changes to a schedule change no outcome"
    )
    relations.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="as for run (default: delivery/two-turns)")
    relations.add_argument("--only", action="append", metavar="LIST", help="the relations to check (default: all)")
    relations.add_argument(
        "--controls", action="store_true", help="plant a fault for each, which must change the outcome"
    )
    targets(relations)
    plays(relations)

    controls = command("controls", "play.proving:controls", "prove that the oracles catch planted faults")
    controls.add_argument("names", nargs="*", metavar="NAME", help="a control, or a contract's id (default: all)")
    targets(controls)
    plays(controls)

    record = command("track-record", "play.proving:track_record", "prove that the oracles catch real past bugs")
    record.add_argument("names", nargs="*", metavar="BUG", help="such as F3 (default: all)")
    record.add_argument(
        "--contract", metavar="ID", help="follow this contract; with no BUG, run the bugs that it caught"
    )
    record.add_argument("--code", metavar="CODE", help="follow this violation code")
    plays(record)

    linearize = command(
        "linearize", "inspect.linearize:linearize", "check histories for linearizability", store=False, plugins=False
    )
    linearize.add_argument("files", nargs="+", metavar="FILE", help="a Jepsen log, EDN maps or JSON Lines")
    linearize.add_argument(
        "--model", required=True, choices=("register", "strict-register", "kv", "log"), help="the data type"
    )
    linearize.add_argument(
        "--keys",
        choices=("independent", "none"),
        help="whether values are Jepsen's [key value] (default: as the file shows, with a note)",
    )
    linearize.add_argument("--timeout", metavar="DURATION", help="CPU time for each file (default: 60s)")
    linearize.add_argument("--memory", metavar="SIZE", help="memory for each search (default: 1GiB)")

    check = command("check", "play.run:check", "judge a stored run again, with no server")
    show = command("show", "inspect.stored:show", "print a stored run's timeline")
    for sub in (check, show):
        sub.add_argument("run", nargs="?", default="latest", metavar="RUN", help="a run's id, its folder or latest")
    judges(check)
    show.add_argument("--all", action="store_true", help="include every frame, chunk and point")

    known = command(
        "known", "project.known:known", "write or update the project's own list of known defects from its runs"
    )
    known.add_argument("file", nargs="?", metavar="FILE", help="the list (default: faultlab-known.yaml)")
    known.add_argument("--known", metavar="FILE", help="the same, as the other commands spell it")
    known.add_argument("--dry-run", action="store_true", help="only say what would change")

    campaign = command(
        "campaign", "play.campaign:campaign", "play a fixed roster of work, and say what is new, back or fixed"
    )
    campaign.add_argument(
        "file", nargs="?", metavar="FILE", help="pull-request, nightly, weekly or a file; with --resume, also an id"
    )
    campaign.add_argument(
        "--target", action="append", metavar="T", help="in the place of the file's targets; may be repeated"
    )
    campaign.set_defaults(many_targets=True)
    campaign.add_argument("--baseline", metavar="RELEASE", help="as for run")
    campaign.add_argument("--resume", action="store_true", help="do what is left of the latest such campaign")
    campaign.add_argument("--budget", metavar="DURATION", help="in the place of the file's")
    campaign.add_argument("--scheduler", metavar="ADDRESS", help="play on this Dask cluster")
    campaign.add_argument("--no-shrink", action="store_true", help="do not reproduce and shrink new findings")
    for form in ("html", "markdown"):
        campaign.add_argument(f"--{form}", metavar="FILE", help="also write the report here")
    investigates(campaign)
    promote = command("promote", "play.campaign:promote", "turn a finding's reproducer into a scenario file for review")
    promote.add_argument("finding", metavar="FINDING", help="its name or its signature")
    promote.add_argument("--to", metavar="FILE", help="where to write it (default: NAME.yaml)")
    prune = command(
        "prune", "project.prune:prune", "bound the store and the cache, but keep an open finding's evidence"
    )
    prune.add_argument("--older-than", metavar="DURATION", help="such as 30d")
    prune.add_argument("--max-size", metavar="SIZE", help="such as 5GB")
    prune.add_argument("--max-cache", metavar="SIZE", help="the same for the cache of installed targets")
    prune.add_argument("--dry-run", action="store_true", help="only say what would go")

    report = command("report", "inspect.stored:report", "write a run's page, or the whole store as a folder of pages")
    report.add_argument("run", nargs="?", metavar="RUN", help="a run's id, its folder or latest (default: the index)")
    report.add_argument("--html", metavar="FILE", help="where to write it (default: in the store)")
    report.add_argument(
        "--out", metavar="DIR", help="write index.html and all pages into this folder, which can be moved"
    )
    diff = command("diff", "inspect.stored:diff", "say where two runs' histories first diverge")
    diff.add_argument("runs", nargs=2, metavar="RUN")
    imports = command(
        "import", "inspect.importing:import_all", "judge a real conversation, and turn it into a schedule"
    )
    imports.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a conversation's folder, a folder of many, a trajectory zip, or saved history",
    )
    imports.add_argument("--log", metavar="FILE", help="the server's log")
    imports.add_argument(
        "--keep-text", action="store_true", help="keep messages, commands and results, less the secrets that are found"
    )
    imports.add_argument("--baseline", metavar="RELEASE", help="the release that wrote it, whose known defects apply")
    judges(imports)

    about = "fix what a candidate is held to, and sign it"
    add_gate_commands(command, commands.add_parser("bundle", description=about), installs)

    sql = command("sql", "inspect.stored:sql", "query the histories of all stored runs")
    sql.add_argument("query", metavar="QUERY", help="DuckDB SQL; `SHOW TABLES` lists the tables")
    command(
        "list", "inspect.catalog:list_all", "list the scenarios, contracts, controls and known defects", store=False
    )
    schema = command(
        "schema",
        "inspect.catalog:schema",
        "print the JSON Schema of schedules or agent files",
        store=False,
        plugins=False,
    )
    schema.add_argument("of", nargs="?", choices=("schedule", "agent"), default="schedule", help="(default: schedule)")
    doctor = command(
        "doctor", "project.doctor:doctor", "say what is installed, and what each missing tool blocks", store=False
    )
    doctor.add_argument("--python", metavar="PATH", help="check this Python instead of looking for one")
    parser.epilog = epilog({name: sub.description or "" for name, sub in commands.choices.items()})
    return parser, list(commands.choices)
