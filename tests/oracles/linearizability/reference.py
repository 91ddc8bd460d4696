"""Linearizability by its definition, with models of its own: every order of every choice of operations."""

from hypothesis import strategies as st

from lab.history.operations import Operation

NO = "illegal"


def register(state, op):
    if op.name == "read":
        return state if op.result == state else NO
    if op.name == "write":
        return op.value
    if op.outcome == "fail":
        return state if state != op.value[0] else NO
    return op.value[1] if state == op.value[0] else NO


def kv(state, op):
    if op.name == "get":
        return state if op.result == state else NO
    return op.value if op.name == "put" else state + op.value


def log(state, op):
    if op.name == "send":
        return (*state, op.value)
    rest = state[op.offset :]
    return state if (rest[: len(op.result)] if op.more else rest) == op.result else NO


STEPS = {"register": (register, None), "strict-register": (register, None), "kv": (kv, ""), "log": (log, ())}


def linearizable(model, operations, optional=()):
    step, initial = STEPS[model]
    live = [op for op in operations if op.outcome != "fail" or (op.name, model) == ("cas", "strict-register")]
    live = [op for op in live if op.outcome == "ok" or op.name not in ("read", "get")]

    def extend(states, left):
        needed = [op for op in left if op.outcome != "unknown" and op.number not in optional]
        if not needed:
            return True
        for op in left:
            if not any(before(other, op) for other in needed):
                after = step(states.get(op.key, initial), op)
                if after != NO and extend(
                    states | {op.key: after}, [e for e in left if e is not op and not before(e, op)]
                ):
                    return True
        return False

    return extend({}, live)


def before(first, second):
    return first.outcome != "unknown" and first.ended < second.began


@st.composite
def histories(draw, model):
    """A real execution, with some answers then lost and some changed. Times are few, so many touch."""
    rng = draw(st.randoms(use_true_random=True))
    step, initial = STEPS[model]
    states, operations = {}, []
    for number in range(rng.randint(1, 8)):
        key = rng.choice("aaab") if model == "kv" else None
        state, outcome = states.get(key, initial), rng.choice(["ok"] * 6 + ["unknown"] * 3 + ["fail"])
        fields = _FIELDS[model](rng, state, number, lie=rng.random() < 0.3)
        if fields["name"] == "cas" and outcome != "unknown" and rng.random() < 0.8:
            outcome = "ok" if state == fields["value"][0] else "fail"
        if outcome != "ok":
            fields.pop("result", None)
        ended = None if outcome == "unknown" else number + rng.choice([0, 0, 1, 3])
        op = Operation(
            number=number, began=number - rng.choice([0, 0, 1, 3]), ended=ended, outcome=outcome, key=key, **fields
        )
        if op.name not in ("read", "get") and (outcome == "ok" or rng.random() < 0.5) and step(state, op) != NO:
            states[key] = step(state, op)
        operations.append(op)
    return operations


def _register_fields(rng, state, number, lie):
    name, pick = rng.choice(["read", "read", "write", "cas"]), lambda: rng.choice([0, 1, 2])
    if name == "read":
        return {"name": name, "result": rng.choice([None, 0, 1, 2]) if lie else state}
    return {"name": name, "value": pick() if name == "write" else (pick(), pick())}


def _kv_fields(rng, state, number, lie):
    name, text = rng.choice(["get", "get", "put", "append", "append"]), rng.choice(["", "x", "y", "xy"])
    if name == "get":
        return {"name": name, "result": rng.choice([text, state[:-1], state + text, state[::-1]]) if lie else state}
    return {"name": name, "value": text}


def _log_fields(rng, state, number, lie):
    if rng.random() < 0.55:
        return {"name": "send", "value": number}
    if lie:
        state = rng.choice(
            [state[:-1], state[1:], state[::-1], state + state[-1:], (*state, rng.randint(0, 8)), (9, *state)]
        )
    offset, size = rng.choice([0, rng.randint(0, len(state) + 1)]), rng.choice([1, 2, 9])
    more = offset + size < len(state) or rng.random() < 0.2
    return {"name": "read", "result": state[offset : offset + size], "offset": offset, "more": more}


_FIELDS = {"register": _register_fields, "strict-register": _register_fields, "kv": _kv_fields, "log": _log_fields}
