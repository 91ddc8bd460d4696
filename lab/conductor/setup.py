"""All that is decided about a run before it is played."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from lab.agents.optional.details import RawTraffic, Settings, details
from lab.agents.optional.storage import Databases, Storage
from lab.agents.optional.surface import ApiBaseline, ClientProgram
from lab.agents.protocol import Agent
from lab.agents.target import Target
from lab.errors import Blocked
from lab.history.store import RunFolder
from lab.hosts.confining.containment import NOTES, Containment, SlowDisk
from lab.hosts.confining.power import VolatileDisk
from lab.hosts.confining.seccomp import compiled_filter
from lab.hosts.processes.tracing import Tracing
from lab.hosts.scripts.guard_main import Rules
from lab.schedule.model import Schedule
from lab.schedule.steps import LinkStep, PowerLoss
from peers.provider.script import Upstream

T = TypeVar("T")


class Provisions(Struct, frozen=True, kw_only=True):
    """What was installed, started and chosen for a run. It is sent to a worker as JSON."""

    targets: dict[str, Target]  # by server
    fork_servers: dict[str, str] = {}  # by server; one that has none starts the stock way
    control: str | None = None
    toxiproxy: str | None = None  # the HOST:PORT of its API, when links go through it
    probe: bool = False
    upstream: Upstream | None = None
    clients: dict[str, ClientProgram] = {}  # by `Connect.client`, and SDK_ALONE
    api_baseline: ApiBaseline | None = None
    confined: bool = False
    containment: Containment | None = None
    tracing: dict[str, Tracing] = {}  # by server, for those that have code points, coverage or a mutant
    coverage: bool = False
    allowed: tuple[str, ...] = ()  # each HOST:PORT that the user has opened
    import_log: str = ""  # see `Site`
    effects_are_named: bool = False  # the agent's tool was seen to pass an effect's number on to the service


class Setup(Provisions, frozen=True, kw_only=True):
    schedule: Schedule
    folder: RunFolder
    adapter: Agent
    storage: Storage | None  # the adapter again, if it has one

    @property
    def traffic(self) -> RawTraffic:
        return details(self.adapter, RawTraffic)

    @property
    def settings(self) -> Settings:
        return details(self.adapter, Settings)

    @property
    def turns_are_calls(self) -> bool:
        return "answers" in self.adapter.capabilities.features

    @property
    def broken_addresses(self) -> dict[str, str]:
        """Return the allowed addresses that the schedule breaks, by their links' names. `database` is the first."""
        links = {step.link for step in self.schedule.all_steps() if isinstance(step, LinkStep)}
        found = {link: link for link in links if ":" in link}
        if self.turns_are_calls and self.schedule.breaks("database"):
            found["database"] = next(iter(self.allowed), "a database")
        return found

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        return self.containment.hosts if self.containment else ()

    @property
    def databases(self) -> list[str]:
        if not isinstance(self.adapter, Databases):
            return []
        needed = (self.adapter.databases(self.targets[name], spec.env) for name, spec in self.schedule.servers.items())
        return list(dict.fromkeys(name for each in needed for name in each))

    def guard_rules(self, scratch: Path, ports: Iterable[int]) -> Rules | None:
        """Return the guard's rules. The run's own folders are its scratch, storage and logs, never its journal."""
        if not self.containment:
            return None
        folders = [scratch, self.folder.storage, *map(self.folder.server_log, self.schedule.servers)]
        if self.import_log:
            folders.append(Path(self.import_log))
        if self.coverage:
            folders.append(self.folder.coverage)
        folders += [Path(address).parent for address in self.fork_servers.values()]  # an import may have noted it
        unused = [each for target in self.targets.values() for each in target.unused_folders]
        rules = self.containment.rules(folders=folders, notes=self.folder.path / NOTES, ports=ports, unused=unused)
        slows_disk, loses_power = self.schedule.slows_disk, self.schedule.has(PowerLoss)
        if slows_disk:
            rules = SlowDisk(scratch).added_to(rules, self.folder.storage)
        if loses_power:
            rules = VolatileDisk(scratch, self.folder.storage).added_to(rules)
        return rules | compiled_filter(with_writes=slows_disk, with_syncs=loses_power)

    def folder_of(self, conversation_id: str) -> Path:
        return self.folder.storage / (self.storage.folder_name(conversation_id) if self.storage else "")

    def adapter_as(self, protocol: type[T]) -> T:
        if not isinstance(self.adapter, protocol):
            raise Blocked(f"the adapter {self.adapter.name!r} lacks {protocol.__name__}")
        return self.adapter
