"""Signatures, such as `EFFECT-ONCE-001/duplicated/after=kill,approved=yes`: a contract, a code and circumstances."""

import re
from collections.abc import Collection, Mapping

_NEXT_CIRCUMSTANCE = re.compile(r",(?=\w+=)")  # a value may hold a comma


def signature(contract: str, code: str, circumstances: Mapping[str, str]) -> str:
    listed = ",".join(f"{name}={value}" for name, value in sorted(circumstances.items()))
    return "/".join(filter(None, (contract, code, listed)))


def kind_of(signed: str) -> tuple[str, str]:
    """Its contract and its code."""
    contract, code, *_ = f"{signed}/".split("/")
    return contract, code


def circumstances_of(signed: str) -> set[str]:
    """Each as `name=value`."""
    listed = f"{signed}/".split("/", 2)[-1].removesuffix("/")
    return set(filter(None, _NEXT_CIRCUMSTANCE.split(listed)))


def covers(listed: str, seen: str) -> bool:
    """Whether a violation has all that a list names. It may have more, so a list outlives a sharper oracle."""
    return kind_of(listed) == kind_of(seen) and circumstances_of(listed) <= circumstances_of(seen)


def may_cover(listed: str, seen: str, unobserved: Collection[str]) -> bool:
    """Return whether `listed` would cover `seen` if its missing and its `unobserved` circumstances were filled in."""
    values = dict(each.split("=", 1) for each in circumstances_of(seen))
    wanted = (each.partition("=") for each in circumstances_of(listed))
    return kind_of(listed) == kind_of(seen) and all(
        name in unobserved or values.get(name, value) == value for name, _, value in wanted
    )
