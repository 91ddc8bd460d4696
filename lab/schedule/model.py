"""A parsed schedule. Defaults live here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lab.history.kinds import EffectVia, SideActor
from lab.schedule.points import CodePoint, code_point
from lab.schedule.shapes import Json
from lab.schedule.steps import ClockJump, Connect, Disk, Fork, LinkStep, Serverless, Step, flattened
from peers.provider.quirks import QUIRKS
from peers.provider.script import Part

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    """One tool call of a reply: exactly one of `effect`, `shell` and `tool`."""

    effect: str | None = None
    hold: str | None = None
    hold_before: str | None = None
    secret: str | None = None  # the command passes it to the sink, as proof that the tool got it
    via: EffectVia | None = None  # the terminal, unless another is named
    fails: bool = False
    again: bool = False  # the model calls once more, unless it is shown that the call succeeded
    answer: str | None = None  # what the service makes of the first request: lost, 429 or 500
    shell: str | None = None
    tool: str | None = None
    arguments: Mapping[str, Json] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if [self.effect, self.shell, self.tool].count(None) != 2:
            raise ValueError("a call needs exactly one of 'effect', 'shell' and 'tool'")
        if self.effect is None and any((self.hold, self.hold_before, self.secret, self.via, self.fails, self.again)):
            raise ValueError("'hold', 'hold_before', 'secret', 'via', 'fails' and 'again' go with 'effect'")
        if self.answer and (self.effect is None or self.via or self.fails):
            raise ValueError("'answer' goes with an 'effect' on the service, so not with 'via' or 'fails'")
        if self.via == "file" and (self.hold or self.hold_before):
            raise ValueError("a write to a file cannot be held; hold the reply, or use another 'via'")
        if self.via in ("file", "mcp") and self.secret:
            raise ValueError("only the terminal passes on a 'secret'")
        if self.tool is None and self.arguments:
            raise ValueError("'arguments' go with 'tool'")


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: tuple[Part, ...] = ()
    calls: tuple[ToolUse, ...] = ()
    hold: str | None = None
    status: int | None = None
    times: int = 1
    reasoning: str = ""
    quirk: str | None = None
    then: str | None = None  # a fault of the stream, after the calls
    actor: SideActor | None = None  # `for`

    def __post_init__(self) -> None:
        if self.status and (self.calls or not all(isinstance(part, str) for part in self.text)):
            raise ValueError("a reply with 'status' is an HTTP error: it has no calls, and only plain text")
        if self.status and (self.quirk or self.reasoning):
            raise ValueError("a reply with 'status' is an HTTP error: it has no 'quirk' and no 'reasoning'")
        if self.then and not self.calls:
            raise ValueError("'then' is a fault after the reply's 'calls'; with none, put {fault: KIND} in its 'text'")
        if self.actor and any(call.again for call in self.calls):
            raise ValueError("only the main agent's model calls 'again', so that does not go with 'for'")
        needs = QUIRKS[self.quirk].needs if self.quirk else ""
        if not {"": True, "text": self.text, "call": self.calls, "calls": self.calls[1:]}[needs]:
            wanted = {"text": "'text'", "call": "a call", "calls": "two calls or more"}[needs]
            raise ValueError(f"the quirk {self.quirk!r} needs a reply with {wanted}")
        if not (self.text or self.calls or self.status or self.hold or self.quirk or self.reasoning):
            raise ValueError("a reply needs 'text', 'calls' or 'status'")


@dataclass(frozen=True, kw_only=True)
class Conversation:
    replies: tuple[Reply, ...] = ()
    confirm: str = "never"
    secrets: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[str, ...] = ("terminal",)
    terminal: str = "tmux"
    mcp: Mapping[str, Json] = field(default_factory=dict)
    stuck_detection: bool = False
    max_steps: int | None = None
    dialect: str = "openai-chat"
    strict: bool | None = None  # by default, only `serve` is
    llm: Mapping[str, Json] = field(default_factory=dict)
    settings: Mapping[str, Json] = field(default_factory=dict)  # `with`: the adapter's own
    later: bool = False

    def __post_init__(self) -> None:
        if "base_url" in self.llm:
            raise ValueError("'llm' cannot set 'base_url': the server talks only to the lab's provider")

    @property
    def uses(self) -> list[ToolUse]:
        return [call for reply in self.replies for call in reply.calls]

    @property
    def names_the_mcp_server(self) -> bool:
        return "${mcp}" in repr((self.mcp, self.settings))


@dataclass(frozen=True, kw_only=True)
class Server:
    env: Mapping[str, str] = field(default_factory=dict)
    webhook: bool = False
    target: str | None = None
    pid1: bool = False


@dataclass(frozen=True, kw_only=True)
class When:
    at: str  # a point, always with its count: `frame/ui/delta#1`
    do: tuple[Step, ...] = ()
    hold: str | None = None
    optional: bool = False  # the run is not blocked if nothing gets there
    since: str | None = None  # `from`: calls of a function count only once this barrier has been released

    def __post_init__(self) -> None:
        if not (self.do or self.hold):
            raise ValueError("a 'when' needs 'do' or 'hold'")
        if self.since and not self.at.startswith("code/"):
            raise ValueError("'from' goes with a code/ point")

    @property
    def key(self) -> str:
        """No two of a schedule have the same."""
        return f"{self.at.removesuffix('#1')} from {self.since}" if self.since else self.at


@dataclass(frozen=True, kw_only=True)
class Schedule:
    about: str = ""
    exercises: tuple[str, ...] = ()
    seed: int = 0
    servers: Mapping[str, Server] = field(default_factory=lambda: {"server": Server()})
    conversations: Mapping[str, Conversation] = field(default_factory=lambda: {"main": Conversation()})
    steps: tuple[Step, ...] = ()
    when: tuple[When, ...] = ()
    effects: frozenset[str] = frozenset()  # every effect that it names
    barriers: frozenset[str] = frozenset()

    @property
    def needs_probe(self) -> bool:
        return any(when.at.startswith("store/") for when in self.when)

    @property
    def slows_disk(self) -> bool:
        return any(isinstance(step, Disk) and step.damage == "slow" for step in self.all_steps())

    @property
    def code_points(self) -> list[tuple[When, CodePoint]]:
        return [(when, point) for when in self.when if (point := code_point(when.at))]

    @property
    def mcp_users(self) -> set[str]:
        """The conversations that are given the lab's MCP server. A fork has its source's."""
        users = {
            name
            for name, spec in self.conversations.items()
            if spec.names_the_mcp_server or any(use.via == "mcp" for use in spec.uses)
        }
        for step in reversed(list(self.all_steps())):
            if isinstance(step, Fork) and step.name in users:
                users.add(step.conversation or next(iter(self.conversations)))
        return users

    @property
    def needs_server(self) -> bool:
        return not all(isinstance(step, Serverless) for step in self.all_steps())

    def breaks(self, link: str) -> bool:
        """Of a link that is no observer's."""
        observers = {step.observer for step in self.all_steps() if isinstance(step, Connect)}
        return link not in observers and any(isinstance(s, LinkStep) and s.link == link for s in self.all_steps())

    def jumps_clock_of(self, server: str) -> bool:
        return any(isinstance(step, ClockJump) and step.server in (None, server) for step in self.all_steps())

    def has(self, kind: type[Step]) -> bool:
        return any(isinstance(step, kind) for step in self.all_steps())

    def all_steps(self) -> Iterator[Step]:
        return (step for step, _ in self.plays())

    def plays(self) -> Iterator[tuple[Step, int]]:
        return flattened([*self.steps, *(step for when in self.when for step in when.do)])
