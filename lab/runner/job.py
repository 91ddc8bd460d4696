"""One run to be made, in a form that can be sent to a worker."""

from msgspec import Struct

from lab.conductor.setup import Provisions
from lab.history.records import RunBegan
from lab.plugins import Plugins


class Job(Struct, frozen=True, kw_only=True):
    began: RunBegan
    text: str  # the schedule
    plugins: Plugins
    provisions: Provisions
    build: str = ""
    played_as: str | None = None  # the same for runs that can stand in for each other
    refusal: str | None = None  # why the adapter cannot play it
    folder: str = ""


# What the spawner is asked for: a worker, or one that has already imported the MCP server, which takes a second.
WORKER, WITH_MCP = b"w", b"m"
