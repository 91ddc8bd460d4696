"""Known defects of the target. They mark a violation as known; it is still a failure."""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from lab.schedule.catalog import SHIPPED
from lab.verdicts.contracts import read_data
from lab.verdicts.results import RunResult


class KnownDefect(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    signatures: tuple[str, ...]  # one defect may show in several ways; none if its scenario shows it only by chance
    also: tuple[str, ...] = ()  # how it shows under circumstances that its scenario does not have
    releases: str
    reason: str
    scenario: str


@cache
def _all() -> tuple[KnownDefect, ...]:
    return read_data(SHIPPED / "exceptions.yaml", tuple[KnownDefect, ...])


def known_defects(release: str | None = None) -> list[KnownDefect]:
    """Those of one release, or all."""
    return [each for each in _all() if release is None or (release and release in SpecifierSet(each.releases))]


def stale(results: Iterable[RunResult]) -> list[str]:
    """The ids of known defects whose reproducer ran, unhindered, and never showed them."""
    shown, clear = set(), set()
    for result in results:
        signatures = {violation.signature for each in result.contracts for violation in each.violations}
        for defect in known_defects(result.baseline):
            if defect.signatures and defect.scenario == result.scenario and not result.control:
                if signatures.intersection(defect.signatures):
                    shown.add(defect.id)
                elif not result.is_blocked:
                    clear.add(defect.id)
    return sorted(clear - shown)
