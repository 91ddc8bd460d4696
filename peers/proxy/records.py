"""What the proxy writes down."""

from msgspec import Struct


class LinkFaulted(Struct, frozen=True, tag="link_faulted"):
    link: str
    fault: str  # cut or degrade
    detail: str


class LinkFaultLanded(Struct, frozen=True, tag="link_fault_landed"):
    """The fault touched a real connection. Written once for each fault."""

    fault: int
    detail: str


class LinkHealed(Struct, frozen=True, tag="link_healed"):
    link: str
