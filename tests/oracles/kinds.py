"""A written-out history, as the lab would have seen it on each kind of agent."""

from copy import deepcopy
from functools import cache

from msgspec import structs

from lab import plugins
from lab.agents.features import declared
from lab.agents.registry import adapter
from lab.history import facts
from tests.plugins.tiny import TINY
from tests.support import ROOT

OWN = str(TINY / "adapter.py")
KINDS = {"openhands": "openhands", "acp": "codex", "aegra": "aegra", "adk": "adk"}
KINDS |= {"own": OWN, "guarded": OWN, "bare": OWN, "ai-sdk": "ai-sdk"}
KINDS |= {
    "file": str(ROOT / "examples/apps/bookings/bookings.yaml"),
    "ag-ui": str(ROOT / "examples/apps/returns/returns.yaml"),
}
GUARDED = ("max_steps", "hooks", "mcp")
"""What the kind `guarded` has beyond the example agent. It has no `actors`."""
BARE = ("create", "send", "approve", "reject", "interrupt", "restart", "max_steps", "mcp")
"""All that the kind `bare` has. It has no log, no stream and no shell, and does not speak HTTP."""

TABLES_OF = {
    "actors": ("settings", "goals", "condensations", "subagent_events"),
    "hooks": ("hooks",),
    "history": ("events", "reads"),
    "storage": ("stored_files",),
    "stream": ("sockets", "frames"),
    "turns": ("turns", "updates"),
    "webhooks": ("posts",),
    "leases": ("ownership", "idles"),
    "views": ("views",),
    "mcp": ("tool_lists",),
}
"""The tables that stay empty without a feature."""


@cache
def declared_by(kind):
    with plugins.using(plugins.chosen(KINDS[kind], ())):
        target = declared(adapter())
    features = {"guarded": (*target.features, *GUARDED), "bare": BARE}.get(kind, target.features)
    return structs.replace(target, features=features)


def as_seen_on(kind, history):
    """A copy with that kind's capabilities, and without all that its adapter has no means to tell."""
    target, history = declared_by(kind), deepcopy(history)
    for cached in [name for name in vars(history) if name.startswith("_")]:
        delattr(history, cached)
    own = ("send_while_running", "tool_blocks_calls", "stores_on_ack")
    history.capabilities = [
        structs.replace(
            history.target,
            features=list(target.features),
            consent_by=list(target.capabilities.consent_by),
            **{name: getattr(target.capabilities, name) for name in own},
        )
    ]
    for feature, tables in TABLES_OF.items():
        for table in () if history.can(feature) else tables:
            setattr(history, table, [])
    if kind != "openhands":
        keep_what_is_public(history, target.capabilities.streams)
    if not history.can("shell"):
        history.target.shell_tool, history.target.shell_arguments = "", []
    if kind == "bare":
        for call in history.calls:
            call.status = None
    return history


def keep_what_is_public(history, streams):
    history.calls = [
        call for call in history.calls if history.can(call.op) or (call.op == "history" and history.can("transcript"))
    ]
    history.reads = [read for read in history.reads if read.via == "rest"]
    history.secrets = [secret for secret in history.secrets if secret.kind != "secret"]
    history.sightings = [seen for seen in history.sightings if seen.kind != "secret"]
    kept = ["seq", "t", "name", "id", "confirm"]
    kept += ["max_steps"] * history.can("max_steps") + ["hooks", "guarded_tools"] * history.can("hooks")
    history.conversations = [
        facts.Conversation(terminal="", **{name: getattr(each, name) for name in kept})
        for each in history.conversations
    ]
    for conversation in history.conversations:
        conversation.attempts, conversation.timeout_s = 0, None
    for event in history.events:
        event.exit_code = event.cause = event.turn = None
    for socket in history.sockets:
        socket.transport, socket.resumes_by, socket.syncs = streams[0].name, streams[0].resumes_by, streams[0].syncs
