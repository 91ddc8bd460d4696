"""Options that several commands read in the same way."""

from argparse import Namespace
from collections.abc import Collection, Iterable
from pathlib import Path

from lab.errors import InputError, unknown
from lab.report.junit import junit_xml
from lab.schedule.catalog import Scenario, select
from lab.verdicts.contracts import contracts
from lab.verdicts.following import Followed
from lab.verdicts.results import Outcome


def check_names(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InputError(unknown(what, name, valid))


def one_scenario(word: str) -> Scenario:
    found = select([word], contracts())
    if len(found) > 1:
        raise InputError(f"{word} holds {len(found)} scenarios; name one, such as {found[0].name}")
    return found[0]


def followed(arguments: Namespace) -> Followed | None:
    """What `--contract` and `--code` name. None if no contract is given."""
    contract, code = arguments.contract, arguments.code
    check_names("contract", filter(None, [contract]), contracts())
    codes = {name for each in contracts().values() if contract in (None, each.id) for name in each.codes}
    check_names(f"code of {contract}" if contract else "code", filter(None, [code]), codes)
    return Followed(contract, code) if contract else None


def write_junit(arguments: Namespace, outcome: Outcome | None = None) -> None:
    """With no outcome, only finds out now, and not after the runs, that the file cannot be written."""
    try:
        if file := arguments.junit:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            with open(file, "wb" if outcome else "ab") as out:
                out.write(junit_xml(outcome, strict=arguments.strict) if outcome else b"")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
