"""A parsed agent file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lab.history.kinds import Op
from lab.schedule.shapes import Json

OPERATIONS: Mapping[str, Op] = {
    "create": "create",
    "send": "send",
    "approve": "approve",
    "reject": "reject",
    "interrupt": "interrupt",
    "resume": "run",
    "history": "history",
}
"""The lab's word for each key."""
TURNS: tuple[Op, ...] = ("send", "approve", "reject", "run")


@dataclass(frozen=True, kw_only=True)
class Operation:
    """One of three forms: a request has a `method`, a process has `run`, and a function has `call`."""

    method: str = ""
    path: str = ""
    json: Json = None
    headers: Mapping[str, str] = field(default_factory=dict)
    run: tuple[str, ...] = ()
    stdin: str = ""
    call: str = ""
    args: tuple[Json, ...] = ()
    kwargs: Mapping[str, Json] = field(default_factory=dict)
    keep: Mapping[str, str] = field(default_factory=dict)  # by name, a JMESPath

    @property
    def templates(self) -> list[object]:
        return [self.path, self.json, self.headers, self.run, self.stdin, self.args, self.kwargs]


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    arguments: Mapping[str, Json] | None = None  # None: made from the schema that the agent offers


def _usual_reply() -> Json:
    return {"id": "id-${n}", "status": "succeeded"}


@dataclass(frozen=True, kw_only=True)
class ServiceSpec:
    hosts: tuple[str, ...] = ()
    reply: Json = field(default_factory=_usual_reply)
    idempotency: str = "Idempotency-Key"


@dataclass(frozen=True, kw_only=True)
class Description:
    operations: Mapping[Op, Operation]
    folder: Path = Path()  # the file's, to which its paths and commands are relative
    start: tuple[str, ...] = ()
    ready: str | None = None
    recovery_s: float = 0.0
    protocol: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    waiting: re.Pattern[str] | None = None
    failed: re.Pattern[str] | None = None
    tool: Tool | None = None
    tool_with_approval: Tool | None = None
    service: ServiceSpec = field(default_factory=ServiceSpec)
    allow: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(each.call for each in self.operations.values() if each.call))
