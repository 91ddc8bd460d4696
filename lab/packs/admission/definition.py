"""What a bundle holds a candidate to: its `bundle.json`. It is stored, so fields are only ever added."""

from pathlib import Path

from msgspec import Struct

from lab.agents.optional.controls import Controls
from lab.agents.optional.surface import ReleasedClients
from lab.agents.planting import controls
from lab.agents.registry import adapter, require
from lab.campaign.plan import ALL, read_plan
from lab.campaign.roster import roster
from lab.errors import InputError
from lab.schedule.catalog import Scenario, select
from lab.schedule.parse import parse_schedule
from lab.schedule.steps import Connect
from lab.verdicts.contracts import Contract, contracts, shipped_oracles
from lab.verdicts.exceptions import KnownDefect, known_defects

FORMAT = 1
BUNDLE_FORMAT = 2  # from 2 on, a contract may have `needs`, and an oracle in a file

_MOST_ENTRIES = 10_000


class Required(Struct, frozen=True):
    """One entry of the roster."""

    name: str
    text: str

    def scenario(self, known: list[str] | None = None) -> Scenario:
        schedule = parse_schedule(self.text, origin=self.name, contracts=known or contracts())
        return Scenario(self.name, self.text, schedule)


class Definition(Struct, frozen=True, kw_only=True):
    format: int = BUNDLE_FORMAT
    baseline: str  # the release that gives the exceptions, the OpenAPI document and the dependencies' day
    budget_s: float | None
    roster: tuple[Required, ...]
    controls: tuple[str, ...]  # those that must be caught before it is activated
    consumers: dict[str, tuple[str, ...]]  # the versions of each released client, and of each older server
    contracts: tuple[Contract, ...]
    exceptions: tuple[KnownDefect, ...]


def define(campaign: Path, baseline: str) -> Definition:
    """Build a bundle's definition from the data that this faultlab holds."""
    plan = read_plan(campaign)
    if plan.sweeps:
        raise InputError(f"{campaign.name}: a sweep's runs are known only once it has begun, so no roster can hold one")
    entries = []
    for item in roster(plan, campaign.parent, ["candidate"], []):
        name = item.name.removeprefix(f"{campaign.parent}/")
        if not item.control:
            entries.append(Required(name, item.text))
        if len(entries) > _MOST_ENTRIES:
            raise InputError(f"{campaign.name}: more entries than a roster's limit of {_MOST_ENTRIES:,}")
    schedules = [each.scenario().schedule for each in entries]
    proved = {*plan.controls, *(name for each in schedules for name in each.exercises)}
    consumers: dict[str, set[str]] = {}
    for schedule in schedules:
        for step in (step for step in schedule.all_steps() if isinstance(step, Connect) and step.client):
            usual = require(ReleasedClients, "a client").client_version(step.transport or "", baseline)
            consumers.setdefault(step.transport or "", set()).add(step.version or usual)
        for server in (each for each in schedule.servers.values() if each.target):
            consumers.setdefault("server", set()).add(server.target or "")
    _check_manifests()
    return Definition(
        baseline=baseline,
        budget_s=plan.budget_s,
        roster=tuple(entries),
        controls=tuple(name for name, (contract, _) in controls().items() if {ALL, contract.id, name} & proved),
        consumers={name: tuple(sorted(versions)) for name, versions in sorted(consumers.items())},
        contracts=tuple(contracts().values()),
        exceptions=tuple(known_defects(adapter().data, baseline)),
    )


def _check_manifests() -> None:
    planted = require(Controls, "a bundle")
    for contract in contracts().values():
        if not contract.is_users and contract.oracle not in shipped_oracles():
            raise InputError(f"{contract.id} names the oracle {contract.oracle!r}, which does not exist")
    for contract, control in controls().values():
        select([control.scenario], contracts())
        if control.name not in (*planted.patches, *planted.tampers) or control.code not in contract.codes:
            raise InputError(f"{contract.id}: the control {control.name!r} or its code does not exist")


def check_in_force(definition: Definition) -> None:
    """Raise if the loaded contracts or exceptions differ from bundle.json, which is what was reviewed."""
    stated = definition.contracts, definition.exceptions
    if stated != (tuple(contracts().values()), tuple(known_defects(adapter().data, definition.baseline))):
        raise InputError("the bundle's contracts or exceptions are not those that its bundle.json states")
