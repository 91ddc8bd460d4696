"""Options that several commands read in the same way."""

import os
from argparse import Namespace
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from lab.agents.optional.packaging import Releases
from lab.agents.registry import adapter, default_release, require
from lab.cli.destinations import write_output
from lab.errors import Blocked, InputError, unknown
from lab.history.text import clean, read_text
from lab.hosts.confining.containment import Containment, opened
from lab.report.junit import junit_xml
from lab.schedule.catalog import Scenario, select_one
from lab.schedule.document import Problem, Scalar
from lab.schedule.shapes import Names, Shape
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import MOST_LIST_BYTES, KnownList, known_defects, parse_list
from lab.verdicts.following import Followed
from lab.verdicts.outcome import Outcome
from lab.verdicts.promises import promises_in
from peers.provider.script import Upstream


def load_plugins(arguments: Namespace) -> None:
    """Load the contracts, promises and known defects, so that a bad one is refused before anything runs."""
    contracts()
    promises_in(adapter().data)
    known_defects(adapter().data)
    if isinstance(file := vars(arguments).get("known"), str) and arguments.handler != "project.known:known":
        arguments.known = known_list(file)


def target_of(arguments: Namespace) -> str:
    return adapter().default_target if arguments.target is None else str(arguments.target)


def check_names(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InputError(unknown(what, name, valid))


def one_scenario(word: str) -> Scenario:
    return select_one(word, contracts())


def followed(arguments: Namespace) -> Followed | None:
    """Return what `--contract` and `--code` name, or None if no contract is given."""
    contract, code = arguments.contract, arguments.code
    check_names("contract", filter(None, [contract]), contracts())
    codes = {name for each in contracts().values() if contract in (None, each.id) for name in each.codes}
    check_names(f"code of {contract}" if contract else "code", filter(None, [code]), codes)
    return Followed(contract, code) if contract else None


def write_junit(arguments: Namespace, outcome: Outcome | None = None) -> None:
    """Write `--junit`. With no outcome, only check that it can be written, before the runs and not after."""
    if arguments.junit:
        write_output(arguments.junit, junit_xml(outcome, strict=arguments.strict) if outcome else b"")


def listed(given: Collection[str] | None) -> list[str]:
    return list(dict.fromkeys(word.strip() for each in given or () for word in each.split(",") if word.strip()))


def upstream(arguments: Namespace) -> Upstream | None:
    """Return the real provider, if any. Its key leaves the environment, so that no child process inherits it."""
    if (url := arguments.upstream) is None:
        if "model" in arguments and (arguments.allow_shell or arguments.model):
            raise InputError("--model and --allow-shell go with --upstream")
        return None
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username or parts.password or parts.query:
        raise InputError("--upstream takes an http or https URL, with no credentials and no query")
    if not arguments.model:
        raise InputError("--upstream needs --model")
    if not (key := os.environ.pop(arguments.key_env, "").strip()):
        raise Blocked(f"--upstream needs its key in the environment variable {arguments.key_env}")
    return Upstream(url, arguments.model, key, arguments.max_requests, arguments.allow_shell)


def containment(arguments: Namespace) -> Containment | None:
    asked = opened(arguments.allow or (), arguments.writable or ())
    return None if arguments.no_containment else asked


def release(option: str, word: str) -> str:
    if (named := require(Releases, option).release_named(word)) is None:
        raise InputError(f"{option} takes a release, such as {default_release()}, not {word[:80]!r}")
    return named


def baseline(arguments: Namespace) -> str | None:
    """Return the release that `--baseline` names. A stored run of an adapter with no releases has an empty one."""
    if arguments.baseline is None or arguments.baseline == default_release() == "":
        return None
    return release("--baseline", arguments.baseline)


def known_list(file: str) -> KnownList:
    text = read_text(Path(file), MOST_LIST_BYTES)
    parse_list(text, file)
    return KnownList(clean(file), text)


def quantity(name: str, shape: Shape, given: str | None) -> float | None:
    try:
        return None if given is None else float(shape.parse(Scalar(0, given), Names()))
    except Problem as problem:
        raise InputError(f"{name}: {problem.cause}") from None
