"""The contracts' manifests."""

from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import yaml
from msgspec import Struct

from lab.errors import InputError
from lab.schedule.catalog import SHIPPED

T = TypeVar("T")


class Code(Struct, frozen=True, forbid_unknown_fields=True):
    level: Literal["required", "advisory"]
    means: str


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
