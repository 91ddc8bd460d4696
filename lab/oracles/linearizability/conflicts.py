"""Narrows a history that has no legal order down to the operations that are to blame.

Taking operations away would not do: without its write, any read is impossible. So the others stay, and are made
optional. Fewer required operations can then only allow more orders, and a bisection finds each that is needed.
"""

from collections.abc import Sequence
from operator import attrgetter

from lab.history.operations import Operation
from lab.oracles.linearizability.model import Conflict, Model, listed, shown
from lab.oracles.linearizability.racing import Budget, OutOfBudget, refuted

_MOST_TOLD = 8


def narrow(part: Sequence[Operation], model: Model, budget: Budget) -> Conflict:
    def impossible(required: Sequence[Operation]) -> bool:
        if spent := budget():
            raise OutOfBudget(spent)
        numbers, last = {each.number for each in required}, max(required, key=attrgetter("ended"))
        kept = [e for e in part if e.number in numbers or not (model.only_reads(e) or last.precedes(e))]
        return refuted([kept], model, budget, {each.number for each in kept} - numbers) is not None

    needed: list[Operation] = []
    suspects = sorted((each for each in part if each.outcome != "unknown"), key=attrgetter("ended"))
    try:
        while suspects and not (needed and impossible(needed)):
            enough = 0  # so many of the suspects, with `needed`, can still be ordered
            while len(suspects) - enough > 1:
                trying = min(2 * enough + 1, (enough + len(suspects)) // 2)
                if impossible(needed + suspects[:trying]):
                    del suspects[trying:]
                else:
                    enough = trying
            needed.append(suspects.pop())
            if len(needed) == 1:  # the first thing that went wrong is most likely at odds with what came just before
                suspects.reverse()
    except OutOfBudget as spent:
        found = sorted(needed + suspects, key=attrgetter("began"))
        last = model._describe(max(found, key=attrgetter("ended")))
        reason = (
            f"{len(found)} operations cannot be ordered, the last being: {last} ({spent} while narrowing them down)"
        )
        return Conflict("no-order", _on_key(found, reason), tuple(found), minimal=False)
    needed.sort(key=attrgetter("began"))
    return Conflict("no-order", _on_key(needed, model._tell(needed) or _tell(needed, model)), tuple(needed))


def _on_key(operations: Sequence[Operation], reason: str) -> str:
    return reason if operations[0].key is None else f"on key {shown(operations[0].key)}, {reason}"


def _tell(operations: Sequence[Operation], model: Model) -> str:
    said = []
    for operation in operations[:_MOST_TOLD]:
        before = [each for each in operations if each.precedes(operation)]
        latest = [each for each in before if not any(each.precedes(other) for other in before)]
        said.append((f"after {listed(latest)}, " if latest else "") + model._describe(operation))
    more = f"; and {len(operations) - _MOST_TOLD} more" if len(operations) > _MOST_TOLD else ""
    return f"no order explains all of this, whatever else took effect: {'; '.join(said)}{more}"
