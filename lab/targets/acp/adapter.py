"""What all agents that speak the protocol share."""

import shutil
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from lab.errors import Blocked
from lab.history.capabilities import Capabilities
from lab.history.kinds import Op
from lab.hosts.cache import cached
from lab.hosts.npm import NODE_TOOLS, has_node, node, npm_install, npm_versions
from lab.targets.acp import reading
from lab.targets.acp.client import Client
from lab.targets.driving import Channel, SeenLine
from lab.targets.extras import Requirement
from lab.targets.protocol import Site
from lab.targets.seen import SeenAnswer
from lab.targets.shipped import DrivenAgent, ReleasedAgent
from lab.targets.target import Installing, Target


def capabilities(*dialects: str) -> Capabilities:
    ops: tuple[Op, ...] = ("create", "send", "approve", "reject", "interrupt", "history")
    return Capabilities(streams=(), ops=ops, dialects=dialects, survives_restart=True, stores_on_ack=False)


def home_with(site: Site, files: dict[str, str]) -> dict[str, str]:
    """Agents keep their sessions in their home, so it lies in the storage. Returns the variable that names it."""
    for name, text in {".keep": "", **files}.items():
        (path := site.storage / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return {"HOME": str(site.storage / "home")}


class AcpAgent(DrivenAgent):
    free_mode: str | None = None

    def driver(self, channel: Channel) -> Client:
        return Client(channel, self.free_mode)

    async def greet(self, driver: Client) -> None:
        await driver.greet()

    def read_line(self, text: str, *, sent: bool) -> SeenLine:
        return reading.read_line(text, sent=sent)

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        return reading.read_answer(op, body)


class NpmAgent(AcpAgent, ReleasedAgent):
    @abstractmethod
    def packages(self, release: str) -> Sequence[str]: ...

    def install_release(self, release: str, entry: str, how: Installing) -> Target:
        def build(folder: Path) -> None:
            how.say(f"Installing {self.package} {release} (once)")
            npm_install(folder, self.packages(release))

        if not has_node():
            raise Blocked(f"{self.package} needs Node 20 or newer, and npm, on PATH; see `faultlab doctor`")
        code = str(cached(entry, build) / "node_modules")
        return Target(label=release, release=release, code=code, interpreter=node(), packages={self.package: release})

    def releases_above(self, low: str, high: str, how: Installing) -> list[str]:
        return npm_versions(self.package)

    def requirements(self, python: str | None) -> list[Requirement]:
        own = [Requirement(name, shutil.which(name), "every run", "install Node 20 or newer") for name in NODE_TOOLS]
        return [*super().requirements(python), *own]
