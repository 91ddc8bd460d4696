"""The one seam. An `Agent` says how to install, launch, send and read; the lab owns the wire and the journal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from lab.agents.decoder import Decoder
from lab.agents.seen import RawFrame, SeenAnswer, SeenFrame
from lab.agents.session import IO, Session, Stream, Subscription
from lab.agents.target import Installing, Site, Target
from lab.errors import Blocked
from lab.history.capabilities import Capabilities
from lab.history.kinds import Op
from witnesses.service import Service

Call = tuple[str, Mapping[str, Any]]  # a tool, and its arguments


@dataclass(frozen=True, kw_only=True)
class Command:
    """How to start one server."""

    argv: Sequence[str]
    ready_path: str | None = "/"  # it is ready once a GET of this gives a 2xx or 404; with None, once its port accepts
    cwd: Path | None = None  # by default, the site's folder
    group: bool = False  # its child processes are a part of it, so each signal goes to them too
    env: Mapping[str, str] = field(default_factory=dict)  # added to the site's
    health_path: str | None = None  # asked all through the run, to see whether the whole server stalls
    headers: Mapping[str, str] = field(default_factory=dict)  # for every request to it
    recovers: bool | None = None  # whether it takes up, unasked, the runs of a server that has gone
    recovery_s: float = 0.0  # where turns are calls, how long after a restart it may begin to do that


@dataclass(frozen=True, kw_only=True)
class Effect:
    """Something that the model is to do in the world, and that the lab will witness."""

    url: str = ""  # a POST to it is the effect; empty for a schedule's own `shell` command
    command: str = ""  # a shell command that causes it; empty for an agent with no shell
    confirm: bool = False  # the call must wait for an approval
    number: int = 0  # for an agent with a `service`, nine digits to put in the call, by which that knows it
    tools: object = None  # the JSON in which the model was offered its tools


class Launcher(Protocol):
    default_target: str

    def install(self, target: str, how: Installing) -> Target:
        """Install what `--target` names. Raise InputError for a bad word, and Blocked if it cannot be had."""

    def launch(self, target: Target, site: Site) -> Command:
        """Return the command that starts one server."""


class Reader(Protocol):
    """A reader of single texts. Its methods must be pure, since a stored run is read again, and return for any text."""

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        """Read the answer to an operation that was accepted."""
        return SeenAnswer()

    def read_frame(self, frame: RawFrame) -> SeenFrame:
        """Read one message of a stream."""
        return SeenFrame(kind="other")


@runtime_checkable
class Shell(Protocol):
    """An agent with a shell. It gives `shell` calls, `${effect.NAME}`, failing commands and effects on files."""

    def effect_call(self, command: str) -> Call:
        """Return the tool, and its arguments, with which the model runs a shell command."""


class Agent(Launcher, Reader):
    """The base of every adapter. One instance serves many runs, so it keeps nothing of any."""

    name: str
    capabilities: Capabilities
    data: Path  # a folder that may hold promises.yaml, exceptions.yaml, controls.yaml and track-record.yaml
    service: Service | None = None  # what its own tools call, if the lab is to stand in for that

    def connect(self, io: IO) -> Session:
        """Return the session that talks to a server, from its start to its exit."""
        raise NotImplementedError

    def decoder(self) -> Decoder:
        """Return a new decoder, for one run."""
        raise NotImplementedError

    def tool_call(self, effect: Effect, offered: Sequence[str]) -> Call:
        """Return the call with which the model causes an effect. `offered` are the names of its tools."""
        assert isinstance(self, Shell)
        return self.effect_call(effect.command)

    def subscribe(self, subscription: Subscription) -> Stream:
        """Return where to open one of the `streams` that it declares."""
        raise Blocked(f"the adapter {self.name!r} has no stream for an observer")
