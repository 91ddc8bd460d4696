"""The contracts' manifests."""

from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import yaml
from msgspec import Struct

from lab.errors import InputError
from lab.schedule.catalog import SHIPPED
from lab.verdicts.signatures import covers, kind_of

T = TypeVar("T")


class Code(Struct, frozen=True, forbid_unknown_fields=True):
    level: Literal["required", "advisory"]
    means: str
    unpromised: tuple[str, ...] = ()  # circumstances in which a required code breaks no promise, and is an advisory


class Control(Struct, frozen=True, forbid_unknown_fields=True):
    """A planted fault, which must make `scenario` fail with `code`."""

    name: str
    scenario: str
    code: str


class Scope(Struct, frozen=True, forbid_unknown_fields=True):
    releases: str
    transports: tuple[str, ...]


class Contract(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    requirement: str
    why: str
    promised: str
    scope: Scope
    oracle: str
    from_log: bool = False  # a log alone, with no witness, can show a violation
    codes: dict[str, Code]
    scenario: str
    controls: tuple[Control, ...] = ()
    owner: str

    def is_advisory(self, signed: str) -> bool:
        """So is a code that the manifest lacks, as one from an earlier release does."""
        name = kind_of(signed)[1]
        code = self.codes.get(name)
        if code is None or code.level == "advisory":
            return True
        return any(covers(f"{self.id}/{name}/{each}", signed) for each in code.unpromised)


def read_data(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)), shape)
    except (OSError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}") from None


@cache
def contracts() -> dict[str, Contract]:
    found = [read_data(path, Contract) for path in sorted((SHIPPED / "contracts").glob("*.yaml"))]
    return {contract.id: contract for contract in found}


def controls() -> dict[str, tuple[Contract, Control]]:
    return {control.name: (contract, control) for contract in contracts().values() for control in contract.controls}
