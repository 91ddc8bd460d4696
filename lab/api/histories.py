"""Checking a history from Python."""

from collections.abc import Iterable

from lab.errors import InputError, unknown
from lab.history.operations import Operation
from lab.oracles.linearizability import MODELS, misfit
from lab.oracles.linearizability.model import Model
from lab.runner import linearizing
from lab.runner.linearizing import Linearized


def linearize(
    operations: Iterable[Operation],
    model: Model | str,
    *,
    timeout_s: float = linearizing.DEFAULT_TIMEOUT_S,
    memory_bytes: int = linearizing.DEFAULT_MEMORY_BYTES,
) -> Linearized:
    """Check a history against your own model, or against `register`, `strict-register`, `kv` or `log`."""
    if isinstance(model, str):
        if model not in MODELS:
            raise InputError(unknown("model", model, MODELS))
        model = MODELS[model]
    history = list(operations)
    if found := misfit(history, model):
        raise InputError(f"{found[0]}: {found[1]}")
    return linearizing.linearize(history, model, timeout_s=timeout_s, memory_bytes=memory_bytes)
