"""What the provider writes down. `request` is the number of a ProviderAsked record."""

from msgspec import Struct

from peers.provider.script import ToolCall


class ProviderAsked(Struct, frozen=True, tag="provider_asked"):
    conversation: str
    number: int
    dialect: str
    key: str
    body: str
    scripted: bool
    path: str = ""
    script: str = ""  # the `for` of the replies that answer it


class ProviderSent(Struct, frozen=True, tag="provider_sent", omit_defaults=True, gc=False):
    request: int
    data: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    finishes: bool = False


class ProviderFaulted(Struct, frozen=True, tag="provider_faulted"):
    request: int
    fault: str


class ProviderQuirked(Struct, frozen=True, tag="provider_quirked"):
    request: int
    quirk: str
    expects: str
    landed: bool  # False if it does not fit this dialect, this request or this reply


class ProviderEnded(Struct, frozen=True, tag="provider_ended"):
    request: int
    status: int | None  # None if no byte was sent
    hung_up: bool  # the caller left first
