"""All that is decided about a run before it is played."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lab.history.store import RunFolder
from lab.schedule.model import Schedule
from lab.targets.openhands.clients import Client
from lab.targets.openhands.companions import ApiBaseline
from lab.targets.openhands.target import Target
from peers.provider.script import Upstream


@dataclass(frozen=True, kw_only=True)
class Setup:
    schedule: Schedule
    folder: RunFolder
    targets: Mapping[str, Target]  # by server
    fork_servers: Mapping[str, str]  # by server; one that has none starts the stock way
    control: str | None = None
    toxiproxy: str | None = None  # the HOST:PORT of its API, when links go through it
    probe: bool = False
    upstream: Upstream | None = None
    clients: Mapping[str, Client] = field(default_factory=dict)  # by `Connect.client`, and SDK_ALONE
    api_baseline: ApiBaseline | None = None
    confined: bool = False
