"""What the MCP server writes down."""

from msgspec import Struct

EFFECT_TOOL = "cause_effect"
EFFECT_ARGUMENTS = {
    "effect": {"type": "string"},
    # These do nothing. They are there to show whether a tool is given what the model wrote.
    "note": {"type": "string"},
    "amount": {"type": "number"},
    "urgent": {"type": "boolean"},
    "tags": {"type": "array", "items": {"type": "string"}},
}


class ToolsListed(Struct, frozen=True, tag="tools_listed"):
    conversation: str
    address: str  # stdio, or what follows the conversation in the path of its URL
    tools: tuple[str, ...]
    credentials: str  # a digest of the client's
