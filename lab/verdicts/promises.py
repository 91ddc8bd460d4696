"""What a target promises in writing. That decides whether we call a violation a defect, and never excuses one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lab.errors import InputError, unknown
from lab.oracles.shared import machine
from lab.plugins import cached_until_edit
from lab.schedule.catalog import SHIPPED
from lab.verdicts.contracts import Contract, contracts, read_data, yaml_file
from lab.verdicts.signatures import circumstances_of, covers, kind_of

_OF_THE_SCHEDULE = "EXPECT-001"


class Promise(Struct, frozen=True, forbid_unknown_fields=True):
    promised: str  # where the target's own docs or source say so
    # By code. `required` holds the target to an advisory too, and `advisory` leaves a code out of the promise.
    levels: dict[str, Literal["required", "advisory"]] = {}
    only: tuple[str, ...] = ()  # the codes that it covers, each with any circumstances; by default all
    despite: tuple[Literal["power-loss", "clock"], ...] = ()  # the steps after which it still holds; by default neither


@dataclass(frozen=True)
class Promises:
    listed: dict[str, Promise] | None = None  # None leaves it to the manifests

    def where(self, contract: Contract) -> str | None:
        """Return where a contract is promised, or None.

        What a user's own contract or schedule asks for needs no promise, and whoever speaks a protocol promises its
        rules.
        """
        if self.listed is not None and contract.id in self.listed:
            return self.listed[contract.id].promised
        if self.listed is None or contract.is_users or contract.id == _OF_THE_SCHEDULE:
            return contract.promised
        return (contract.promised or None) if contract.of_protocol else None

    def covers(self, contract: Contract, signed: str) -> bool:
        promise = (self.listed or {}).get(contract.id)
        names = {each.partition("=")[0] for each in circumstances_of(signed)}
        faults = {step for name, step in machine.CIRCUMSTANCES.items() if name in names}
        needs_none = contract.is_users or contract.id == _OF_THE_SCHEDULE
        if not (needs_none or faults <= set(promise.despite if promise else ())):
            return False
        if promise:
            if level := promise.levels.get(kind_of(signed)[1]):
                return level == "required"
            return not promise.only or any(covers(f"{contract.id}/{each}", signed) for each in promise.only)
        return self.where(contract) is not None

    def requires(self, contract: Contract, signed: str) -> bool:
        """Return whether the target rules out something that its manifest only advises against."""
        promise = (self.listed or {}).get(contract.id)
        return promise is not None and promise.levels.get(kind_of(signed)[1]) == "required"


@cached_until_edit
def promises_in(data: Path) -> Promises:
    """Read those of an adapter's folder. The manifests hold those of the adapter that they are shipped with."""
    if data == SHIPPED:
        return Promises()
    file = yaml_file(data, "promises")
    listed: dict[str, Promise] = (read_data(file, dict[str, Promise] | None) if file.exists() else None) or {}  # type: ignore[arg-type]
    for name, promise in listed.items():
        if name not in contracts():
            raise InputError(f"{file}: {unknown('contract', name, contracts())}")
        if not promise.promised.strip():
            raise InputError(f"{file}: say where {name} is promised")
        for signed in (*promise.levels, *promise.only):
            _check_names(file, contracts()[name], f"{name}/{signed}")
    return Promises(listed)


def _check_names(file: Path, contract: Contract, signed: str) -> None:
    if (code := kind_of(signed)[1]) not in contract.codes:
        raise InputError(f"{file}: {unknown(f'code of {contract.id}', code, contract.codes)}")
    for circumstance in sorted(circumstances_of(signed)):
        name, _, value = circumstance.partition("=")
        if not value:
            raise InputError(f"{file}: in {signed[:120]!r}, write circumstances as name=value, parted by commas")
        if contract.circumstances is not None and name not in (*contract.circumstances, *machine.CIRCUMSTANCES):
            raise InputError(f"{file}: {unknown(f'circumstance of {contract.id}', name, contract.circumstances)}")
