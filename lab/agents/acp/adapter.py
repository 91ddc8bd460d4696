"""What all agents that speak the protocol share."""

from lab.agents.acp import reading
from lab.agents.acp.client import Client
from lab.agents.driving import Channel, SeenLine
from lab.agents.protocol import Site
from lab.agents.seen import SeenAnswer
from lab.agents.shipped import DrivenAgent
from lab.agents.tampering import ACP_TAMPERS, Tampering
from lab.history.capabilities import Capabilities
from lab.history.kinds import Op


def capabilities(*dialects: str) -> Capabilities:
    ops: tuple[Op, ...] = ("create", "send", "approve", "reject", "interrupt", "history")
    return Capabilities(streams=(), ops=ops, dialects=dialects, survives_restart=True, stores_on_ack=False)


def home_with(site: Site, files: dict[str, str]) -> dict[str, str]:
    """Agents keep their sessions in their home, so it lies in the storage. Returns the variable that names it."""
    for name, text in {".keep": "", **files}.items():
        (path := site.storage / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return {"HOME": str(site.storage / "home")}


class AcpAgent(DrivenAgent, Tampering):
    tampers = ACP_TAMPERS
    free_mode: str | None = None

    def driver(self, channel: Channel) -> Client:
        return Client(channel, self.free_mode)

    async def greet(self, driver: Client) -> None:
        await driver.greet()

    def read_line(self, text: str, *, sent: bool) -> SeenLine:
        return reading.read_line(text, sent=sent)

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        return reading.read_answer(op, body)
