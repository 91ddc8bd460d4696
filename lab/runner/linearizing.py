"""The linearizability checker, with a budget that the machine's clock and memory enforce."""

import time
from collections.abc import Sequence

import psutil
from msgspec import Struct

from lab.history.operations import Operation
from lab.oracles.linearizability import check
from lab.oracles.linearizability.model import Model
from lab.oracles.linearizability.racing import Budget, OutOfBudget
from lab.verdicts.results import Verdict

DEFAULT_TIMEOUT_S = 60.0
DEFAULT_MEMORY_BYTES = 2**30
_WEIGH_EVERY_S = 0.01


class Linearized(Struct, frozen=True, kw_only=True):
    """The result of checking one history. Its fields are public."""

    verdict: Verdict
    seconds: float  # of CPU, to reach the verdict
    reason: str = ""
    conflict: tuple[int, ...] = ()  # the numbers of the operations that cannot be ordered
    minimal: bool = True
    reason_seconds: float = 0.0


def budget(timeout_s: float, memory_bytes: int) -> Budget:
    """Return a budget of cPU time, and the memory that the process gains from now on."""
    process, began = psutil.Process(), time.thread_time()
    ceiling, weighed = process.memory_info().rss + memory_bytes, began

    def spent() -> str | None:
        nonlocal weighed
        now = time.thread_time()
        if now - began > timeout_s:
            return f"the budget of {timeout_s:g} s ran out"
        if now - weighed > _WEIGH_EVERY_S:
            if process.memory_info().rss > ceiling:
                return f"the budget of {memory_bytes / 2**20:g} MiB ran out"
            weighed = now
        return None

    return spent


def linearize(operations: Sequence[Operation], model: Model, *, timeout_s: float, memory_bytes: int) -> Linearized:
    if not operations:
        return Linearized(verdict="blocked", seconds=0.0, reason="the history has no operations")
    allowed, began = budget(timeout_s, memory_bytes), time.thread_time()
    try:
        explain = check(operations, model, allowed)
    except OutOfBudget as error:
        return Linearized(verdict="blocked", seconds=_since(began), reason=f"{error} before the search ended")
    seconds, began = _since(began), time.thread_time()
    if explain is None:
        return Linearized(verdict="pass", seconds=seconds)
    conflict = explain()
    return Linearized(
        verdict="fail",
        seconds=seconds,
        reason=conflict.reason,
        conflict=tuple(each.number for each in conflict.operations),
        minimal=conflict.minimal,
        reason_seconds=_since(began),
    )


def _since(began: float) -> float:
    return round(time.thread_time() - began, 6)
