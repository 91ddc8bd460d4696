"""What can be done to a link, by any proxy."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass

import trio

from peers.hooks import Record
from peers.proxy.records import LinkFaulted, LinkFaultLanded, LinkHealed


@dataclass(frozen=True, kw_only=True)
class Degradation:
    """Latency, bandwidth and slicing apply to what the far end sends back."""

    latency_s: float = 0.0
    jitter_s: float = 0.0
    bytes_per_s: int = 0
    slice_bytes: int = 0
    lose: str | None = None  # everything: a black hole; answers: hang up at an answer's first byte

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in asdict(self).items() if value)


class CannotInject(Exception):
    """The fault cannot be done exactly as it was asked for."""


class Link(ABC):
    """A proxy between clients and one port. It records each fault, and that the fault landed."""

    def __init__(self, name: str, record: Record) -> None:
        self.port = 0
        self.cut_by: str | None = None
        self.degradation: Degradation | None = None
        self._name, self._record = name, record
        self._not_landed: dict[str, int] = {}

    @property
    def faulty(self) -> bool:
        return bool(self.cut_by or self.degradation)

    @property
    def silent(self) -> bool:
        return bool(self.cut_by or (self.degradation and self.degradation.lose))

    @property
    def delay_s(self) -> float:
        """The longest silence that the link itself may add."""
        return self.degradation.latency_s + self.degradation.jitter_s if self.degradation else 0.0

    @abstractmethod
    async def serve(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Lasts for the run. `port` is set once it has started."""

    @abstractmethod
    async def cut(self, how: str, *, inside: bool = False) -> None:
        """End every connection by `reset` or `close`, and each new one until healed."""

    @abstractmethod
    async def degrade(self, degradation: Degradation) -> None: ...

    @abstractmethod
    async def heal(self) -> None: ...

    def _faulted(self, fault: str, detail: str) -> None:
        self._not_landed[fault] = self._record(LinkFaulted(self._name, fault, detail))

    def _landed(self, fault: str, detail: str) -> None:
        if fault in self._not_landed:
            self._record(LinkFaultLanded(self._not_landed.pop(fault), detail))

    def _healed(self) -> None:
        self.cut_by = self.degradation = None
        self._not_landed.clear()
        self._record(LinkHealed(self._name))
