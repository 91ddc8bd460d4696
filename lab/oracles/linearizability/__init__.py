"""A linearizability checker: is there one order of the operations that keeps to real time and to the model?"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from lab.history.operations import Operation
from lab.oracles.linearizability import conflicts, log
from lab.oracles.linearizability.kv import KeyValue
from lab.oracles.linearizability.model import Conflict, Model, shown
from lab.oracles.linearizability.positions import find_conflict
from lab.oracles.linearizability.racing import Budget, OutOfBudget, refuted
from lab.oracles.linearizability.register import Register

MODELS: Mapping[str, Model] = {
    "register": Register(),
    "strict-register": Register(failed_cas_compared=True),
    "kv": KeyValue(),
    "log": log.Log(),
}


def unlimited() -> None:
    return None


def misfit(operations: Iterable[Operation], model: Model) -> tuple[Operation, str] | None:
    """Return the first operation that cannot be checked, and why."""
    numbers: set[int] = set()
    sent: dict[tuple[object, object], Operation] = {}
    for each in operations:
        if each.outcome not in ("ok", "fail", "unknown"):
            return each, f"an outcome is ok, fail or unknown, found {shown(each.outcome)}"
        if each.outcome != "unknown" and (each.ended is None or not each.began <= each.ended):
            return each, "an operation of known outcome must end, and not before it began"
        if each.number in numbers:
            return each, "two operations have this number"
        numbers.add(each.number)
        if why := model._refuse(each):
            return each, why
        is_send = isinstance(model, log.Log) and each.name != "read" and each.outcome != "fail"
        if is_send and (first := sent.setdefault((each.key, each.value), each)) is not each:
            return each, f"{first} also sent {shown(each.value)}; the values of a log must be unique"
    return None


def check(operations: Iterable[Operation], model: Model, budget: Budget = unlimited) -> Callable[[], Conflict] | None:
    """Return None if the history is linearizable, or else a function that finds the reason. Raises OutOfBudget."""
    by_key: dict[object, list[Operation]] = defaultdict(list)
    for each in operations:
        if each.outcome == "ok" or model._counts(each):
            by_key[each.key].append(each)
    parts: Sequence[Sequence[Operation]] = list(by_key.values())
    if not isinstance(model, log.Log):
        guilty = refuted(parts, model, budget)
        return None if guilty is None else partial(conflicts.narrow, guilty, model, budget)
    for part in parts:
        if spent := budget():
            raise OutOfBudget(spent)
        if found := find_conflict(part):
            return partial(log.narrow, part, found, budget)
    return None
