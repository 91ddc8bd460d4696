"""Findings, as they are printed. Their fields are public."""

from msgspec import Struct


class Reproduction(Struct, frozen=True):
    """How often a violation showed on fresh, stock-started servers."""

    shown: int
    attempts: int
    blocked: int
    cause: str  # target, machine, harness or unknown
    why: str
    runs: list[str]


class Finding(Struct):
    """All violations of one signature. The later fields are filled as it is investigated."""

    signature: str
    contract: str
    code: str
    message: str
    exception: str | None
    advisory: bool
    runs: list[str] = []
    reproduction: Reproduction | None = None
    shrunk: bool = False
    steps: int | None = None  # of its smallest schedule
    run: str | None = None  # of that schedule
    schedule: str | None = None
    brief: str | None = None
