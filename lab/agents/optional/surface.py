"""More of a server's API than the operations: its searches, webhooks, released clients and description."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Protocol, runtime_checkable

from msgspec import Struct

from lab.agents.protocol import Call
from lab.agents.seen import SeenEvent
from lab.agents.session import HttpRequest
from lab.agents.target import Installing, Target
from lab.history import facts
from lab.schedule.drafts import Draft
from lab.schedule.model import Conversation

SDK_ALONE = "sdk-alone"

Install = Callable[[str], Target]


class ClientProgram(Struct, frozen=True, kw_only=True):
    """A released client. `argv` is given the server's URL and the conversation's id."""

    label: str
    argv: tuple[str, ...] = ()
    installed_in: Target = Target(label="")
    folder: str = ""  # of its packages, if it is installed in no target
    missing: str = ""  # why it cannot be had


class ApiBaseline(Struct, frozen=True):
    text: str = ""
    missing: str = ""  # why it cannot be had


@runtime_checkable
class ReleasedClients(Protocol):
    def released_client(self, word: str, target: Target, how: Installing, install: Install) -> ClientProgram:
        """Install a client, and return its program. `word` is as `Connect.client` has it, or SDK_ALONE."""

    def client_version(self, transport: str, baseline: str) -> str:
        """Return the version that a step gets if it names none."""

    def client_environment(self, installed_in: Target, env: Mapping[str, str]) -> dict[str, str]: ...

    def unknown_event(self, event_id: str) -> object:
        """Return an event that a later server might publish."""


@runtime_checkable
class Surface(Protocol):
    """An agent whose Python source and OpenAPI document the lab can read."""

    namespace: str
    server_package: str
    openapi_path: str
    key_variable: str

    def filled_in(self, path: str, conversation_id: str) -> str:
        """Return a route's path, with a value for each parameter."""

    def api_baseline(self, release: str, install: Install) -> ApiBaseline: ...


@runtime_checkable
class Views(Protocol):
    """Other ways to read a history than whole and oldest first."""

    def every_view(self, conversation_id: str, events: Sequence[SeenEvent]) -> Iterator[HttpRequest]: ...

    def next_page(self, first: HttpRequest, body: str) -> HttpRequest | None: ...

    def read_view(self, path: str, conversation: str | None, server: str) -> facts.View | None: ...

    def add_to_view(self, view: facts.View, body: str, *, whole: bool) -> None: ...


@runtime_checkable
class Webhooks(Protocol):
    def webhook_environment(self, url: str) -> dict[str, str]: ...

    def webhook_queue(self, env: Mapping[str, str]) -> int: ...

    def read_webhook(self, path: str, body: str) -> tuple[str, Sequence[SeenEvent] | None]:
        """Return the conversation's folder name, and the events posted; None for news of the conversation itself."""


@runtime_checkable
class FileEditor(Protocol):
    """An agent with a tool that edits files. An effect `via: file` then uses that, and not the shell."""

    def insert_call(self, spec: Conversation, path: Path, line: str) -> Call | None:
        """Return the call with which the model adds a line to a file, if the conversation has the tool."""


@runtime_checkable
class Generators(Protocol):
    """An agent that writes `explore`'s schedules itself, from its own states, routes and settings."""

    def schedules(self, seed: int) -> Iterator[Draft]: ...

    def variations(self) -> Sequence[Callable[[Draft, Random], None]]:
        """Return the changes that an exploration may make to a schedule, beside the lab's own."""
