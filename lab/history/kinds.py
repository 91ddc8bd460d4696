"""The lab's own words for operations, events and statuses. An adapter maps its agent's words to these."""

from typing import Literal, get_args

Op = Literal[
    "create",  # make a conversation
    "send",  # add a message, and run
    "queue",  # add a message, and do not run
    "run",
    "approve",
    "reject",
    "interrupt",  # stop the run now
    "hangup",  # go away in the middle of a turn, whose work may then go on
    "pause",  # stop the run after its current step
    "confirm",  # set the confirmation policy
    "fork",
    "delete",
    "history",  # read the whole log
    "status",
    "export",
    "secrets",
    "bash",  # run a command outside any conversation
    "read",  # any other request that changes nothing
    "write",  # any other request
]
Outcome = Literal["ok", "fail", "unknown"]
StatusName = Literal["idle", "running", "paused", "waiting_for_confirmation", "finished", "error", "stuck"]
ResultKind = Literal["observation", "tool_error", "rejection"]
ContentKind = Literal["system", "user_message", "agent_message", "action", ResultKind, "pause", "interrupt", "error"]
EventKind = Literal[ContentKind, "status", "state", "other"]
Note = Literal["not_done", "credentials", "limit", "invalid", "failed", "prompt", "image"]
FrameKind = Literal["sync", "durable", "transient", "item_started", "delta", "item_aborted", "error", "other"]
Transport = Literal["sse", "websocket", "session", "legacy"]
Resume = Literal["cursor", "ids", "last-id"]
SendWhileRunning = Literal["join", "enqueue", "reject", "unknown"]
FileKind = Literal["lease", "meta", "base_state", "marker"]
Via = Literal["rest", "disk"]
PeerFault = Literal["webhook", "mcp", "service"]
FaultKind = Literal[
    "kill",
    "stop",
    "freeze",
    "disk",
    "damage",
    "cut",
    "degrade",
    "deafen",
    "inject",
    PeerFault,
    "control",
    "clock",
    "unsynced",
]
WaitKind = Literal[
    "answer", "barrier", "caught_up", "connect", "exit", "gone", "health", "pending", "run_start", "settle", "status"
]
Occasion = Literal["effect", "interrupt", "delete", "create", "timeout", "stop", "subagent", "end"]
ProcessRole = Literal["multiplexer", "helper", "command"]
MessageRole = Literal["system", "user", "assistant", "tool", "function"]

SideActor = Literal["subagent", "summary", "title", "judge", "question"]
Actor = Literal["agent", SideActor]  # on whose behalf the model is asked
EffectVia = Literal["terminal", "mcp", "file"]  # by which a tool call causes an effect
HookMoment = Literal["start", "message", "action", "result", "done", "end"]
CallPurpose = Literal[
    "goal",  # start or resume a loop of runs, which a judge ends
    "goal-stop",
    "other-agent",  # create a conversation whose messages the server hands to another agent, one to a turn
    "condense",  # replace a part of what the model is shown with a summary
    "question",  # ask the model something beside the conversation
    "navigate",  # go on from another event of the log, which the call's text names
    "extend",  # add tools, skills or hooks
    "label",  # change a title or the like, which the model is not shown
    "start",  # a create that also begins a run
    "stale",  # an approval that is sent again, and names an earlier call
]
ToolPurpose = Literal[
    "delegate",  # to a sub-agent that ends with the call
    "delegate-lasting",  # to sub-agents that stay for the next call
    "set-model",
]
TurnEnding = Literal["finished", "cancelled", "token-limit", "request-limit", "refused", "error"]
# How a turn that is one call came out. waiting: it asks for an approval. cut: its answer broke off.
CallEnding = Literal["finished", "waiting", "failed", "refused", "cancelled", "cut"]
UpdateKind = Literal["message", "answer", "tool", "noise"]  # noise: a line that is no part of the protocol
ToolStatus = Literal["pending", "running", "completed", "failed"]

WAITING: StatusName = "waiting_for_confirmation"
INTERRUPTED = "the run was interrupted"  # the reason of an obstacle, after Ctrl-C

OPS: tuple[Op, ...] = get_args(Op)
RUN_OPS: tuple[Op, ...] = ("send", "run", "approve")
STATUSES: tuple[StatusName, ...] = get_args(StatusName)
RESULT_KINDS: tuple[EventKind, ...] = get_args(ResultKind)
CONTENT_KINDS: tuple[EventKind, ...] = get_args(ContentKind)
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)
FRAME_KINDS: tuple[FrameKind, ...] = get_args(FrameKind)
FILE_KINDS: tuple[FileKind, ...] = get_args(FileKind)
SIDE_ACTORS: tuple[SideActor, ...] = get_args(SideActor)
ACTORS: tuple[Actor, ...] = get_args(Actor)
UNSAVED = "before a save had reached the disk"
"""The detail of a kill that found a write waiting for a slow disk."""
POWER_LOSS = "power loss"
"""The detail of a kill that is part of a power loss."""
