"""What a target is known to do wrong. An entry marks a violation as known; it is still a failure."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from lab.errors import InputError, unknown
from lab.history.text import read_text
from lab.plugins import cached_until_edit
from lab.schedule.catalog import SHIPPED
from lab.schedule.document import Items, Node, Pairs, Problem, Scalar, parse_document
from lab.verdicts.contracts import contracts, read_data, yaml_file
from lab.verdicts.differences import DIFFERENCE, SEEN
from lab.verdicts.results import ContractResult, RunResult
from lab.verdicts.signatures import circumstances_of, covers, kind_of, may_cover

MOST_LIST_BYTES = 2**20


class KnownDefect(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    signatures: tuple[str, ...] = ()  # one defect may show in several ways; none if its scenario shows it by chance
    also: tuple[str, ...] = ()  # how it shows under circumstances that its scenario does not have
    releases: str = ""  # all of them, if empty
    settings: tuple[str, ...] = ()  # what follows the + of a target, or `default`; all of them, if empty
    reason: str = ""
    scenario: str = ""
    promised: bool | None = None  # whether it breaks a written promise; None leaves that to the adapter's promises

    def excuses(self, signed: str) -> bool:
        """Return whether it lists a violation. A power loss is a cause of its own, so an entry must name it."""
        cause = circumstances_of(signed) & {"power=lost"}
        return any(covers(each, signed) and cause <= circumstances_of(each) for each in (*self.signatures, *self.also))

    def may_excuse(self, signed: str, unobserved: Collection[str]) -> bool:
        """Return whether it would excuse a violation, had more of the run been seen."""
        return any(may_cover(each, signed, unobserved) for each in (*self.signatures, *self.also))

    def is_fixed_in(self, judged: Sequence[ContractResult]) -> bool:
        """Of a run of its scenario. If the symptom is still there in other circumstances, it is not called fixed."""
        shown = {kind_of(violation.signature) for contract in judged for violation in contract.violations}
        exercised = {(contract.id, code) for contract in judged for code in contract.exercised}
        kinds = set(map(kind_of, self.signatures))
        return not kinds & shown and bool(kinds & exercised)


class KnownList(Struct, frozen=True):
    """A project's own list. Its text goes into each journal, so a run is judged alike wherever it is opened."""

    file: str
    text: str


def list_in(data: Path) -> KnownList:
    """The list that comes with an adapter."""
    file = yaml_file(data, "exceptions")
    return KnownList(str(file), read_text(file, MOST_LIST_BYTES) if file.exists() else "[]\n")


@cached_until_edit
def _listed_in(data: Path) -> tuple[KnownDefect, ...]:
    if data == SHIPPED:  # a policy folder of an earlier release may name codes that its manifests lack
        return read_data(data / "exceptions.yaml", tuple[KnownDefect, ...])
    listed = list_in(data)
    return parse_list(listed.text, listed.file)


def setting_of(target: str) -> str:
    return target.partition("+")[2] or "default"


def known_defects(
    data: Path, release: str | None = None, own_list: str | None = None, *, target: str = ""
) -> list[KnownDefect]:
    """Return those of one release under the setting of `target`, or all.

    `own_list` is the text of a project's list, which replaces the adapter's.
    A target with no releases has the release "", and only the defects that name none.
    """
    listed = _listed_in(data) if own_list is None else parse_list(own_list, "the list of known defects")
    if release is None:
        return list(listed)
    fitting = (defect for defect in listed if not defect.settings or setting_of(target) in defect.settings)
    return [each for each in fitting if not each.releases or (release and release in SpecifierSet(each.releases))]


@cache
def parse_list(text: str, origin: str) -> tuple[KnownDefect, ...]:
    try:
        top = parse_document(text)
        if not isinstance(top, Items):
            raise Problem(top.line, "known defects are a list, each with an `id` and `signatures`; write [] for none")
        defects = tuple(map(_defect, top.items))
    except Problem as problem:
        raise InputError(f"{origin}:{problem.line}: {problem.cause}") from None
    if twice := [name for name, count in Counter(each.id for each in defects).items() if count > 1]:
        raise InputError(f"{origin}: two known defects have the id {twice[0]!r}")
    return defects


def _defect(node: Node) -> KnownDefect:
    if not isinstance(node, Pairs):
        raise Problem(node.line, "a known defect has an `id` and `signatures`")
    for key, line in node.key_lines.items():
        if key not in KnownDefect.__struct_fields__:
            raise Problem(line, unknown("key", key, KnownDefect.__struct_fields__))
    given = {key: _texts(value) for key, value in node.values.items() if not (isinstance(value, Scalar) and value.null)}
    try:
        defect = msgspec.convert(given, KnownDefect, strict=False)
        SpecifierSet(defect.releases)
    except msgspec.ValidationError as error:
        raise Problem(node.line, str(error)) from None
    except InvalidSpecifier:
        raise Problem(node.key_lines["releases"], "`releases` takes a range, such as ==1.58.2 or <1.60") from None
    if not (defect.id and (defect.signatures or defect.also)):
        raise Problem(node.line, "a known defect has an `id` and `signatures`")
    for signed in (*defect.signatures, *defect.also):
        _check_signature(signed, node.line)
    return defect


def _texts(node: Node) -> object:
    if isinstance(node, Items):
        return list(map(_texts, node.items))
    return node.text.strip() if isinstance(node, Scalar) else {}


def _check_signature(signed: str, line: int) -> None:
    contract, code = kind_of(signed)
    if contract not in (*contracts(), DIFFERENCE):
        raise Problem(line, unknown("contract", contract, contracts()))
    codes = SEEN if contract == DIFFERENCE else contracts()[contract].codes
    if code not in codes:
        raise Problem(line, unknown(f"code of {contract}", code, codes))
    if not all(re.match(r"\w+=\S", each) for each in circumstances_of(signed)):
        raise Problem(line, f"in {signed[:120]!r}, write circumstances as name=value, parted by commas")


def stale(results: Iterable[RunResult], data: Path) -> list[str]:
    """The ids of known defects whose reproducer ran, unhindered, and never showed them."""
    shown, clear = set(), set()
    for result in results:
        shown |= result.defects
        clear |= set(result.fixed)
        if not (result.known_file or result.control or result.is_blocked):
            listed = known_defects(data, result.baseline, target=result.target)
            own = (each for each in listed if each.scenario == result.scenario)
            clear |= {each.id for each in own if each.signatures}
    return sorted(clear - shown)
