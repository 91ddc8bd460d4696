"""What the MCP server writes down."""

from msgspec import Struct

EFFECT_TOOL = "cause_effect"


class ToolsListed(Struct, frozen=True, tag="tools_listed"):
    conversation: str
    address: str  # stdio, or what follows the conversation in the path of its URL
    tools: tuple[str, ...]
    credentials: str  # a digest of the client's
