"""One run to be made, in a form that can be sent to a worker."""

from msgspec import Struct

from lab.history.records import RunBegan
from lab.targets.openhands.clients import Client
from lab.targets.openhands.companions import ApiBaseline
from lab.targets.openhands.target import Target
from peers.provider.script import Upstream


class Job(Struct, frozen=True, kw_only=True):
    began: RunBegan
    text: str  # the schedule
    targets: dict[str, Target]  # by server
    fork_servers: dict[str, str]  # by server
    build: str = ""
    toxiproxy: str | None = None
    upstream: Upstream | None = None
    clients: dict[str, Client] = {}
    probe: bool = False
    api_baseline: ApiBaseline | None = None
    confined: bool = False
    folder: str = ""
