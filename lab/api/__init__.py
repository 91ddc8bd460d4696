"""What `import faultlab` gives. Every name here is public for good, so add one only with care."""

from lab.api.histories import linearize
from lab.api.schedules import Schedule, assert_passes, load, run
from lab.errors import Blocked, InputError
from lab.history.operations import Operation
from lab.oracles.linearizability.model import ILLEGAL, Model
from lab.runner.linearizing import Linearized
from lab.verdicts.results import ContractResult, RunResult, ViolationResult

__all__ = [
    "ILLEGAL",
    "Blocked",
    "ContractResult",
    "InputError",
    "Linearized",
    "Model",
    "Operation",
    "RunResult",
    "Schedule",
    "ViolationResult",
    "assert_passes",
    "linearize",
    "load",
    "run",
]
