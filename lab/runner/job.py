"""One run to be made, in a form that can be sent to a worker."""

from msgspec import Struct

from lab.history.records import RunBegan
from lab.targets.openhands.target import Target


class Job(Struct, frozen=True, kw_only=True):
    began: RunBegan
    text: str  # the schedule
    targets: dict[str, Target]  # by server
    fork_servers: dict[str, str]  # by server
    toxiproxy: str | None = None
    probe: bool = False
    folder: str = ""
