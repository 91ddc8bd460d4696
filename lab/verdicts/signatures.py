"""Signatures, such as `EFFECT-ONCE-001/duplicated/after=kill,approved=yes`: a contract, a code and circumstances."""

import re
from collections.abc import Mapping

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
