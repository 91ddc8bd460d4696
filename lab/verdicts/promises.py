"""Which contracts a target promises. One that it does not promise gives only advisories."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lab.errors import InputError, unknown
from lab.plugins import cached_until_edit
from lab.schedule.catalog import SHIPPED
from lab.verdicts.contracts import Contract, contracts, read_data
from lab.verdicts.signatures import covers, kind_of

_OF_THE_SCHEDULE = "EXPECT-001"


class Promise(Struct, frozen=True, forbid_unknown_fields=True):
    promised: str  # where the target's own docs or source say so
    levels: dict[str, Literal["required", "advisory"]] = {}  # by code, in the place of the manifest's
    only: tuple[str, ...] = ()  # the codes that it covers, each with any circumstances; by default all


@dataclass(frozen=True)
class Promises:
    listed: dict[str, Promise] | None = None  # None leaves it to the manifests

    def where(self, contract: Contract) -> str | None:
        """None if it is not promised. What a user's own contract or schedule asks for needs no promise, and
        whoever speaks a protocol promises its rules.
        """
        if self.listed is not None and contract.id in self.listed:
            return self.listed[contract.id].promised
        if self.listed is None or contract.is_users or contract.id == _OF_THE_SCHEDULE:
            return contract.promised
        return (contract.promised or None) if contract.of_protocol else None

    def covers(self, contract: Contract, signed: str) -> bool:
        only = promise.only if (promise := (self.listed or {}).get(contract.id)) else ()
        is_named = not only or any(covers(f"{contract.id}/{each}", signed) for each in only)
        return is_named and self.where(contract) is not None

    def is_advisory(self, contract: Contract, signed: str) -> bool:
        promise = (self.listed or {}).get(contract.id)
        if promise and (level := promise.levels.get(kind_of(signed)[1])):
            return level == "advisory"
        return not self.covers(contract, signed) or contract.is_advisory(signed)


@cached_until_edit
def promises_in(data: Path) -> Promises:
    """Those of an adapter's folder. The manifests hold those of the adapter that they are shipped with."""
    if data == SHIPPED:
        return Promises()
    file = data / "promises.yaml"
    listed: dict[str, Promise] = (read_data(file, dict[str, Promise] | None) if file.exists() else None) or {}  # type: ignore[arg-type]
    for name, promise in listed.items():
        if name not in contracts():
            raise InputError(f"{file}: {unknown('contract', name, contracts())}")
        if not promise.promised.strip():
            raise InputError(f"{file}: say where {name} is promised")
        for code in (*promise.levels, *(each.partition("/")[0] for each in promise.only)):
            if code not in contracts()[name].codes:
                raise InputError(f"{file}: {unknown(f'code of {name}', code, contracts()[name].codes)}")
    return Promises(listed)
