"""A run's facts, and the questions that oracles and reports ask of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TypeVar, get_args

from lab.history import facts
from lab.history.json_fields import field_of, load_json
from lab.history.kinds import RUN_OPS, Actor, CallPurpose, Op, Via, WaitKind

_F = TypeVar("_F", bound=facts.Fact)


@dataclass(kw_only=True)
class History:
    """Each field is a table, in journal order. Fill it before asking questions: answers are cached."""

    capabilities: list[facts.Capability] = field(default_factory=list)
    steps: list[facts.Step] = field(default_factory=list)
    conversations: list[facts.Conversation] = field(default_factory=list)
    servers: list[facts.ServerLife] = field(default_factory=list)
    calls: list[facts.Call] = field(default_factory=list)
    pieces: list[facts.Piece] = field(default_factory=list)
    events: list[facts.Event] = field(default_factory=list)
    subagent_events: list[facts.SubagentEvent] = field(default_factory=list)
    hooks: list[facts.Hook] = field(default_factory=list)
    goals: list[facts.Goal] = field(default_factory=list)
    condensations: list[facts.Condensation] = field(default_factory=list)
    reads: list[facts.Read] = field(default_factory=list)
    views: list[facts.View] = field(default_factory=list)
    listings: list[facts.Listing] = field(default_factory=list)
    stored_files: list[facts.StoredFile] = field(default_factory=list)
    searches: list[facts.Search] = field(default_factory=list)
    sockets: list[facts.Socket] = field(default_factory=list)
    frames: list[facts.Frame] = field(default_factory=list)
    statuses: list[facts.Status] = field(default_factory=list)
    turns: list[facts.Turn] = field(default_factory=list)
    updates: list[facts.Update] = field(default_factory=list)
    requests: list[facts.Request] = field(default_factory=list)
    prompt_messages: list[facts.PromptMessage] = field(default_factory=list)
    prompt_flaws: list[facts.PromptFlaw] = field(default_factory=list)
    chunks: list[facts.Chunk] = field(default_factory=list)
    tool_calls: list[facts.ToolCall] = field(default_factory=list)
    tool_lists: list[facts.ToolList] = field(default_factory=list)
    effects: list[facts.Effect] = field(default_factory=list)
    posts: list[facts.Post] = field(default_factory=list)
    ownership: list[facts.Ownership] = field(default_factory=list)
    idles: list[facts.Idle] = field(default_factory=list)
    settings: list[facts.Setting] = field(default_factory=list)
    censuses: list[facts.Census] = field(default_factory=list)
    processes: list[facts.Process] = field(default_factory=list)
    secrets: list[facts.Secret] = field(default_factory=list)
    sightings: list[facts.Sighting] = field(default_factory=list)
    faults: list[facts.Fault] = field(default_factory=list)
    points: list[facts.Point] = field(default_factory=list)
    waits: list[facts.Wait] = field(default_factory=list)
    expectations: list[facts.Expectation] = field(default_factory=list)
    rules: list[facts.Rule] = field(default_factory=list)
    modules: list[facts.Module] = field(default_factory=list)
    imports: list[facts.Import] = field(default_factory=list)
    constructions: list[facts.Construction] = field(default_factory=list)
    routes: list[facts.Route] = field(default_factory=list)
    knocks: list[facts.Knock] = field(default_factory=list)
    api_documents: list[facts.ApiDocument] = field(default_factory=list)
    programs: list[facts.Program] = field(default_factory=list)
    obstacles: list[facts.Obstacle] = field(default_factory=list)

    def add(self, *new: facts.Fact) -> None:
        for fact in new:
            getattr(self, _TABLE_OF[type(fact)]).append(fact)

    @property
    def target(self) -> facts.Capability:
        return self.capabilities[0] if self.capabilities else facts.Capability(seq=0)

    def can(self, feature: str) -> bool:
        return self.target.features is None or feature in self.target.features

    def is_shell(self, call: facts.ToolCall) -> bool:
        return bool(call.tool) and call.tool == self.target.shell_tool

    def command_of(self, call: facts.ToolCall) -> str | None:
        """None for another tool than the shell, and for arguments that are malformed or were cut for their length."""
        return field_of(load_json(call.arguments), self.target.shell_arguments[0], str) if self.is_shell(call) else None

    def event(self, conversation: str, event_id: str | None) -> facts.Event | None:
        return self._events.get((conversation, event_id))

    def conversation(self, name: str) -> facts.Conversation:
        return next(each for each in self.conversations if each.name == name)

    def life(self, server: str | None, seq: int) -> facts.ServerLife | None:
        return next((life for life in self.servers if life.server == server and life.open_at(seq)), None)

    def frames_of(self, socket: facts.Socket) -> list[facts.Frame]:
        return self._frames[socket.seq]

    def prompt_of(self, request: facts.Request) -> list[facts.PromptMessage]:
        return self._prompts[request.seq]

    def calls_of(self, conversation: str | None, *ops: Op) -> list[facts.Call]:
        return [call for call in self.calls if call.conversation == conversation and (not ops or call.op in ops)]

    def unknown_writes(self, conversation: str) -> list[facts.Call]:
        """Calls that may have changed anything in the conversation, as those to routes that the lab does not know."""
        writes = [call for call in self.calls_of(conversation, "write") if not (call.setting or call.purpose)]
        return [call for call in writes if call.outcome != "fail"]

    def calls_for(self, conversation: str, *purposes: CallPurpose) -> list[facts.Call]:
        return [call for call in self.calls_of(conversation) if call.purpose in purposes and call.outcome != "fail"]

    def starters(self, conversation: str) -> list[facts.Call]:
        """The calls that may have set the conversation running."""
        asked = [call for call in self.calls_of(conversation, *RUN_OPS) if call.outcome != "fail"]
        asked += self.calls_for(conversation, "goal", "start")
        return sorted([*asked, *self.unknown_writes(conversation)], key=lambda call: call.seq)

    def requests_of(self, conversation: str, *actors: Actor) -> list[facts.Request]:
        """Those of its main agent, unless other actors are named."""
        actors = actors or ("agent",)
        return [each for each in self.requests if each.conversation == conversation and each.actor in actors]

    def calls_in(self, request: facts.Request | None) -> list[facts.ToolCall]:
        """The tool calls with which the model answered a request."""
        return self._tool_calls[request.seq] if request else []

    def calls_before(self, request: facts.Request) -> list[facts.ToolCall]:
        """The tool calls with which the model answered the same actor's request before this one."""
        return self._tool_calls[self._previous.get(request.seq, -1)]

    def statuses_of(self, conversation: str) -> list[facts.Status]:
        return [status for status in self.statuses if status.conversation == conversation]

    def turns_of(self, conversation: str | None, kind: str = "prompt") -> list[facts.Turn]:
        return [turn for turn in self.turns if (turn.conversation, turn.kind) == (conversation, kind)]

    def waits_of(self, conversation: str, what: WaitKind) -> list[facts.Wait]:
        return [wait for wait in self.waits if wait.conversation == conversation and wait.what == what]

    def reads_of(self, conversation: str, via: Via) -> list[facts.Read]:
        return [r for r in self.reads if r.conversation == conversation and r.via == via and r.complete]

    def rules_of(self, kind: str) -> dict[str, facts.Rule]:
        return {rule.subject: rule for rule in self.rules if rule.kind == kind}

    def last_read(self, conversation: str) -> facts.Read | None:
        """The best account of a conversation's log: the last from disk, or else the last by REST.

        Whatever is in its folder after a delete is no longer that log.
        """
        reads = self.reads_of(conversation, "disk") or self.reads_of(conversation, "rest")
        deletes = [call for call in self.calls_of(conversation, "delete") if call.outcome == "ok"]
        reads = [read for read in reads if not any(call.ended_before(read.seq) for call in deletes)] or reads
        return reads[-1] if reads else None

    def log(self, conversation: str) -> list[facts.Event]:
        read = self.last_read(conversation)
        return [self._events[conversation, event_id] for event_id in read.ids] if read else []

    @cached_property
    def _events(self) -> dict[tuple[str, str | None], facts.Event]:
        return {(event.conversation, event.id): event for event in self.events}

    @cached_property
    def _previous(self) -> dict[int, int]:
        previous, last = {}, dict[tuple[str, str], int]()
        for request in self.requests:
            previous[request.seq] = last.get((request.conversation, request.actor), -1)
            last[request.conversation, request.actor] = request.seq
        return previous

    @cached_property
    def _tool_calls(self) -> dict[int, list[facts.ToolCall]]:
        return _grouped(self.tool_calls, lambda call: call.request)

    @cached_property
    def _frames(self) -> dict[int, list[facts.Frame]]:
        return _grouped(self.frames, lambda frame: frame.socket)

    @cached_property
    def _prompts(self) -> dict[int, list[facts.PromptMessage]]:
        return _grouped(self.prompt_messages, lambda message: message.seq)


def _grouped(items: Iterable[_F], key: Callable[[_F], int]) -> dict[int, list[_F]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[key(item)].append(item)
    return grouped


TABLES: dict[str, type[facts.Fact]] = {each.name: get_args(each.type)[0] for each in fields(History)}
_TABLE_OF = {kind: name for name, kind in TABLES.items()}
