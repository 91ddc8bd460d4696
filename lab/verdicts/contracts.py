"""The contracts' manifests."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, TypeVar, cast

import msgspec
import yaml
from msgspec import Meta, Struct

from lab.errors import InputError, unknown
from lab.history.capabilities import FEATURES
from lab.history.text import read_text
from lab.oracles import ORACLES
from lab.oracles.judgement import Oracle
from lab.oracles.shared.situations import SITUATIONS
from lab.plugins import DEFAULT_ADAPTER, cached_until_edit, extended, in_force, load_file
from lab.schedule.catalog import SHIPPED
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.signatures import covers, kind_of

T = TypeVar("T")

_MOST_BYTES = 2**20


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> object:
        """Refuse a repeated key. PyYAML would let the last win, and so lose a code or a promise without a word."""
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise yaml.YAMLError(f"line {node.start_mark.line + 1}: the key {twice[0]!r} is there twice")
        return super().construct_mapping(node, deep)


class Code(Struct, frozen=True, forbid_unknown_fields=True):
    level: Literal["required", "advisory"]
    means: str = ""
    unpromised: tuple[str, ...] = ()  # circumstances in which a required code harms nobody, and is an advisory
    harm: Literal[1, 2, 3] | None = None  # in the place of its contract's
    guarantee: str | None = None  # likewise
    when: tuple[str, ...] | None = None  # likewise
    needs: tuple[str, ...] = ()  # the features and situations that it needs all of, beyond its contract's


class Control(Struct, frozen=True, forbid_unknown_fields=True):
    """A planted fault, which must make `scenario` fail with `code`."""

    name: str
    scenario: str
    code: str
    adapters: Annotated[tuple[str, ...], Meta(min_length=1)] = (DEFAULT_ADAPTER,)  # those that can plant it


class Scope(Struct, frozen=True, forbid_unknown_fields=True):
    releases: str
    transports: tuple[str, ...]


class Contract(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    requirement: str
    why: str = ""
    promised: str = ""  # where the default adapter's target promises it
    scope: Scope = Scope("any", ())
    oracle: str  # one of ours by name, or FILE.py:FUNCTION beside the manifest
    needs: tuple[str, ...] = ()  # the features without which it does not apply
    of_protocol: bool = False  # a rule of one protocol, and not worth a mention for a target that speaks another
    harm: Literal[1, 2, 3] = 1  # how triage ranks a violation; 3 is the gravest
    from_log: bool = False  # a log alone, with no witness, can show a violation
    guarantee: str | None = None  # the one that its codes serve; None for a check of the project
    when: tuple[str, ...] = ()  # its codes can fire only in one of these situations, if any are named
    circumstances: tuple[str, ...] | None = None  # the names that its signatures may have; None for any
    codes: dict[str, Code]
    scenario: str = ""
    controls: tuple[Control, ...] = ()
    owner: str = ""

    @property
    def is_users(self) -> bool:
        return ":" in self.oracle

    def is_advisory(self, signed: str) -> bool:
        """Return whether a signature is advisory. Unknown codes, such as an earlier release's, are."""
        name = kind_of(signed)[1]
        code = self.codes.get(name)
        if code is None or code.level == "advisory":
            return True
        return any(covers(f"{self.id}/{name}/{each}", signed) for each in code.unpromised)

    def could_fire(self, code: str, present: Collection[str]) -> tuple[str, ...] | None:
        """Return the situations that put a code to the test, or None. `present` are a run's features and situations."""
        own = self.codes[code]
        when = self.when if own.when is None else own.when
        found = tuple(name for name in when if name in present)
        return found if (found or not when) and all(name in present for name in own.needs) else None


def yaml_file(folder: Path, stem: str) -> Path:
    """Return the file of that name with either of YAML's endings. It may not exist."""
    found = [file for ending in ("yaml", "yml") if (file := folder / f"{stem}.{ending}").exists()]
    if len(found) > 1:
        raise InputError(f"{folder} has both {stem}.yaml and {stem}.yml; keep one")
    return found[0] if found else folder / f"{stem}.yaml"


def read_data(path: Path, shape: type[T]) -> T:
    text = read_text(path, _MOST_BYTES)
    try:
        return msgspec.convert(yaml.load(text, _Loader), shape)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def contracts() -> dict[str, Contract]:
    """Return the shipped contracts, and the user's that are in force."""
    return _read_all(in_force().contracts)[0]


@cache
def shipped_oracles() -> dict[str, Oracle]:
    return {**ORACLES, **extended("ORACLES")}


def oracle_of(contract: Contract) -> Oracle:
    return _read_all(in_force().contracts)[1].get(contract.id) or shipped_oracles()[contract.oracle]


def own_contracts() -> tuple[str, ...]:
    return tuple(name for name in contracts() if name not in _read_all(())[0])


def manifests_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"there is no folder of contracts at {folder}")
    found = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".yaml", ".yml")]
    if not (found := [path for path in found if not path.name.startswith(".")]):
        raise InputError(f"{folder} holds no contract's manifest (.yaml)")
    return found


@cached_until_edit
def _read_all(folders: tuple[str, ...]) -> tuple[dict[str, Contract], dict[str, Oracle]]:
    earlier = _read_all(folders[:-1]) if folders else ({}, {})
    found, oracles = dict(earlier[0]), dict(earlier[1])
    for path in manifests_in(Path(folders[-1]) if folders else SHIPPED / "contracts"):
        contract = read_data(path, Contract)
        _check(path, contract, found, is_own=bool(folders))
        found[contract.id] = contract
        if contract.is_users:
            oracles[contract.id] = _load_oracle(path, contract)
    return found, oracles


def _check(path: Path, contract: Contract, others: Collection[str], *, is_own: bool) -> None:
    if contract.id in others:
        raise InputError(f"{path}: there is already a contract {contract.id!r}")
    for name in (contract.id, *contract.codes):
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"{path}: {name[:80]!r} cannot be in a signature; use letters, digits, - and _")
    if is_own and not contract.is_users:
        raise InputError(f"{path}: write its oracle as FILE.py:FUNCTION, with the file beside this one")
    codes = contract.codes.values()
    for what, names, valid in (
        ("feature", contract.needs, FEATURES),
        ("guarantee", [contract.guarantee, *(code.guarantee for code in codes)], GUARANTEES),
        ("situation", [*contract.when, *(name for code in codes for name in code.when or ())], SITUATIONS),
        ("feature or situation", [name for code in codes for name in code.needs], [*FEATURES, *SITUATIONS]),
    ):
        for name in filter(None, names):
            if name not in valid:
                raise InputError(f"{path}: {unknown(what, name, valid)}")


def _load_oracle(manifest: Path, contract: Contract) -> Oracle:
    file, _, function = contract.oracle.rpartition(":")
    if Path(file).is_absolute() or ".." in Path(file).parts:
        raise InputError(f"{manifest}: its oracle must be in its own folder")
    oracle = getattr(load_file(manifest.parent / file, f"the oracle in {manifest.parent / file}"), function, None)
    if not callable(oracle):
        raise InputError(f"{manifest}: {file} has no function {function!r}")
    return cast(Oracle, oracle)


def harm_of(contract: str, code: str) -> int:
    """Return a code's harm, or the least if it is unknown: a finding may outlive its contract."""
    manifest = contracts().get(contract)
    if manifest is None or code not in manifest.codes:
        return 1
    return manifest.codes[code].harm or manifest.harm


def guarantee_of(contract: str, code: str) -> str | None:
    """Return the guarantee that a code serves, or None for a check of the project."""
    manifest = contracts().get(contract)
    if manifest is None or code not in manifest.codes:
        return None
    return manifest.codes[code].guarantee or manifest.guarantee
