"""What all agents that speak the protocol share."""

from faultlab import IO, Capabilities, Controls, Decoder, Op, PortableAgent, SeenAnswer, Session, Site
from lab.agents.acp import reading
from lab.agents.acp.session import Client
from lab.agents.acp.tampering import TAMPERS


def capabilities(*dialects: str) -> Capabilities:
    ops: tuple[Op, ...] = ("create", "send", "approve", "reject", "interrupt", "history")
    return Capabilities(
        ops=ops, dialects=dialects, survives_restart=True, stores_on_ack=False, speaks="pipe", features=("turns",)
    )


def home_with(site: Site, files: dict[str, str]) -> dict[str, str]:
    """Make a home in the storage, since agents keep their sessions there. Return the variable that names it."""
    for name, text in {".keep": "", **files}.items():
        (path := site.storage / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return {"HOME": str(site.storage / "home")}


class AcpAgent(PortableAgent, Controls):
    tampers = TAMPERS
    free_mode: str | None = None  # the agent's mode in which it never asks; without one, each question is allowed

    def connect(self, io: IO) -> Session:
        return Client(io, self.free_mode)

    def decoder(self) -> Decoder:
        return reading.Turns()

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        return reading.read_answer(op, body)
