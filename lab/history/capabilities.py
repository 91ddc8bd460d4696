"""What an adapter says that its agent can do, and what its operations mean. It is journalled with each run."""

from typing import Literal, get_args

from msgspec import Struct

from lab.history.kinds import OPS, Op, Resume, SendWhileRunning, Transport

Key = Literal["secrets", "tools", "terminal", "mcp", "stuck_detection", "llm", "with", "max_steps"]

Extra = Literal[
    "turns",
    "actors",
    "hooks",
    "state-model",
    "answers",
    "named-approvals",
    "slow-disk",
    "own-history",
    "client-history",
    "ag-ui",
    "ai-sdk",
]

_POWERS = (
    "shell",
    "service",
    "transcript",
    "http",
    "unasked-tools",
    "stream",
    "restart",
    "storage",
    "code",
    "leases",
    "views",
    "webhooks",
    "clients",
    "surface",
    "database",
    "replicas",
)
FEATURES: tuple[str, ...] = (
    *OPS,
    *(word for each in (Key, Extra, Transport, Resume) for word in get_args(each)),
    *_POWERS,
)
"""What a contract may need."""


class StreamKind(Struct, frozen=True):
    """One way to follow a conversation's events. `sse` is read as server-sent events, and the others as WebSockets."""

    name: Transport
    # How a client that reconnects gets what it missed. cursor: exactly the events after a position in the log.
    # ids: some events again, which it merges by id. last-id: the frames after the last one that it has, on a
    # stream that belongs to one run and ends with it. None: it does not.
    resumes_by: Resume | None = None
    syncs: bool = False  # it begins with a `sync` frame, which says where its replay ends


class Capabilities(Struct, frozen=True, kw_only=True):
    streams: tuple[StreamKind, ...] = ()  # observers get the first, unless they name another
    ops: tuple[Op, ...] = ("create", "send")
    dialects: tuple[str, ...] = ("openai-chat",)
    keys: tuple[Key, ...] = ()  # those of a schedule's conversation that it honours
    model_config: Literal["conversation", "server"] = "server"  # what is told the provider's URL
    send_while_running: SendWhileRunning = "unknown"
    consent_by: tuple[Op, ...] = ("approve",)  # the operations that let a waiting action run
    survives_restart: bool = False
    tool_blocks_calls: bool = False  # a conversation may leave calls unanswered while one of its tools runs
    keeps_shell: bool = False  # commands run in a shell that outlives them
    harmless_tools: tuple[str, ...] = ()  # a live model's calls of these are really made
    own_stream: Transport | None = None  # the one on which the lab itself follows the status; by default the first
    stores_on_ack: bool = True  # a message is in the history when its send returns, and not only once its run takes it
    speaks: Literal["http", "pipe"] = "http"  # a pipe is its standard input and output
    always_asks: bool = False  # no tool runs without an approval, whatever a conversation's `confirm` says
    features: tuple[Extra, ...] = ()  # what its decoder, its events and its `Actors` tell of

    def stream(self, name: str | None) -> StreamKind:
        return next((kind for kind in self.streams if kind.name == name), self.streams[0])


class Declared(Struct, frozen=True, kw_only=True):
    """An adapter's capabilities, with what the lab worked out from the adapter itself."""

    capabilities: Capabilities
    features: tuple[str, ...]  # what contracts and schedules may need
    shell_tool: str  # empty if it has no shell
    shell_arguments: tuple[str, ...]  # the first holds the command
