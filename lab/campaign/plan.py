"""A campaign's file."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lab.agents.planting import controls
from lab.errors import InputError, unknown
from lab.explore.providers import ROWS
from lab.explore.sweep import FAULTS
from lab.history.text import read_text
from lab.schedule.catalog import SHIPPED
from lab.schedule.document import MAX_FILE_BYTES, Node, Problem, parse_document
from lab.schedule.parse import check_format
from lab.schedule.shapes import (
    FLAG,
    LONG_DURATION,
    TEXT,
    Key,
    Names,
    Shape,
    choice,
    either,
    integer,
    list_of,
    mapped,
    pairs,
    record,
    scalar,
)
from lab.verdicts.contracts import contracts
from peers.provider.dialects import DIALECTS

ALL = "all"


@dataclass(frozen=True)
class SweepPlan:
    scenario: str
    faults: tuple[str, ...] = tuple(FAULTS)
    points: tuple[str, ...] = ()


@dataclass(frozen=True)
class ExplorePlan:
    seed: int
    runs: int = 100


@dataclass(frozen=True)
class ProvidersPlan:
    dialects: tuple[str, ...] = tuple(DIALECTS)
    quirks: tuple[str, ...] = ROWS


@dataclass(frozen=True, kw_only=True)
class Plan:
    format: int = 1
    about: str = ""
    targets: tuple[str, ...] = ()
    scenarios: tuple[str, ...] = ()
    repeat: int = 1
    sweeps: tuple[SweepPlan, ...] = ()
    explore: tuple[ExplorePlan, ...] = ()
    providers: ProvidersPlan | None = None
    controls: tuple[str, ...] = ()
    budget_s: float | None = None

    def __post_init__(self) -> None:
        if not (self.scenarios or self.sweeps or self.explore or self.providers or self.controls):
            raise ValueError("a campaign needs 'scenarios', 'sweeps', 'explore', 'providers' or 'controls'")


def _some(item: Shape, what: str) -> Shape:
    return either(mapped(item, lambda one: (one,)), list_of(item, what, limit=1000))


def _seed(node: Node, names: Names) -> int:
    seed: int = (
        int(f"{datetime.now(UTC):%Y%m%d}")
        if scalar(node, "a seed") == "daily"
        else integer(0, 10**14).parse(node, names)
    )
    return seed


def _providers(node: Node, names: Names) -> ProvidersPlan | None:
    return ProvidersPlan() if scalar(node, "all") == ALL or FLAG.parse(node, names) else None


def _grammar() -> Shape:
    sweep = {
        "scenario": Key(TEXT, required=True),
        "faults": Key(_some(choice("fault", *FAULTS), "faults")),
        "points": Key(_some(TEXT, "points")),
    }
    explore = record(
        ExplorePlan, "an exploration", {"seed": Key(Shape(_seed, {}), required=True), "runs": Key(integer(1, 100_000))}
    )
    matrix = {
        "dialects": Key(_some(choice("dialect", *DIALECTS), "dialects")),
        "quirks": Key(_some(choice("quirk", *ROWS), "quirks")),
    }
    keys = {
        "format": Key(integer(1, 1)),
        "about": Key(TEXT),
        "targets": Key(_some(TEXT, "targets")),
        "scenarios": Key(_some(TEXT, "scenarios")),
        "repeat": Key(integer(1, 100_000)),
        "sweeps": Key(_some(either(mapped(TEXT, SweepPlan), record(SweepPlan, "a sweep", sweep)), "sweeps")),
        "explore": Key(list_of(explore, "explorations", limit=100)),
        "providers": Key(either(Shape(_providers, {}), record(ProvidersPlan, "'providers'", matrix))),
        "controls": Key(_some(choice("control or contract", ALL, *controls(), *contracts()), "controls")),
        "budget": Key(LONG_DURATION, "budget_s"),
    }
    return record(Plan, "a campaign", keys)


def shipped_campaigns() -> dict[str, Path]:
    return {path.stem: path for path in sorted((SHIPPED / "campaigns").glob("*.yaml"))}


def find_file(word: str) -> Path:
    if word not in shipped_campaigns() and not (Path(word).suffix or Path(word).exists()):
        raise InputError(unknown("campaign or file", word, shipped_campaigns()))
    return shipped_campaigns().get(word, Path(word))


def read_plan(file: Path) -> Plan:
    try:
        top = pairs(parse_document(read_text(file, MAX_FILE_BYTES)), "a campaign")
        check_format(top.values.get("format"))
        plan: Plan = _grammar().parse(top, Names())
    except Problem as problem:
        raise InputError(f"{file}:{problem.line}: {problem.cause}") from None
    return plan
