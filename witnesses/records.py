"""What the witnesses write down."""

from msgspec import Struct


class EffectIssued(Struct, frozen=True, tag="effect_issued"):
    token: str
    name: str
    command: str
    conversation: str
    call_id: str | None  # None when the command was not given to the model to call
    embedded: bool  # part of a longer command, which may run it any number of times
    secret: str | None = None  # the name of a secret that the command must be given
    once_in: str | None = None  # the file that holds it, if that runs it once each time it is run or asked
    via: str = "terminal"  # or mcp, file, tool, or service, for which `command` is the nine digits of ${n}
    fails: bool = False  # its tool reports a failure afterwards
    again: bool = False  # the model makes its call once more, unless it is shown that it succeeded
    repeats: str | None = None  # the earlier call with this token, if this is that second try


class EffectArrived(Struct, frozen=True, tag="effect_arrived"):
    token: str
    conversation: str
    secret_value: str | None = None
    route: str = ""  # of a request to the service, its method and path
    body: str = ""
    key: str | None = None  # its idempotency key


class EffectHappened(Struct, frozen=True, tag="effect_happened"):
    arrival: int


class EffectEnded(Struct, frozen=True, tag="effect_ended"):
    arrival: int
    hung_up: bool
    answer: str = ""  # unless the service simply did as it was asked: absorbed, aside, lost, 422, 429 or 500


class StorageRead(Struct, frozen=True, tag="storage_read"):
    conversation: str
    exists: bool
    files: tuple[str, ...]
    changed: dict[str, str]  # the text of each file that differs from this conversation's previous read


class FileSeen(Struct, frozen=True, tag="file_seen"):
    """One of a conversation's files, while a write to it is under way."""

    conversation: str
    name: str
    text: str | None  # None if there is no such file


class StorageSearched(Struct, frozen=True, tag="storage_searched"):
    """After a delete, the server's folders were searched for what had been said in the conversation."""

    conversation: str
    call: int
    sought: int  # how many texts
    found: tuple[tuple[str, str], ...]  # a file, and a text that it holds


class WebhookPosted(Struct, frozen=True, tag="webhook_posted"):
    conversation: str | None
    path: str
    body: str
    status: int = 200  # the answer that it gets
    waiting: int = 0  # earlier posts to the same path that are still unanswered
    headers: tuple[str, ...] = ()  # their names, in lower case


class SeenProcess(Struct, frozen=True):
    pid: int
    parent: int
    role: str  # multiplexer (tmux); helper (a shell, or another child of the server); command (all below those)
    command: str
    conversation: str | None
    age_s: float


class ProcessesSeen(Struct, frozen=True, tag="processes_seen"):
    """All that one server has started and that is still alive."""

    occasion: str
    server: str
    conversation: str | None
    call: int | None
    processes: tuple[SeenProcess, ...]


class LogRead(Struct, frozen=True, tag="log_read"):
    server: str
    text: str


class SourceRead(Struct, frozen=True, tag="source_read", omit_defaults=True):
    modules: tuple[tuple[str, str, str, str], ...]  # name, top-level package, file, and why it is unreadable
    imports: tuple[tuple[str, str, str, int, str], ...] = ()  # importer, imported, its package, line, form
    classes: tuple[str, ...] = ()  # those asked about that it defines
    constructions: tuple[tuple[str, str, int], ...] = ()  # class, module, line
    routes: tuple[tuple[str, str, str], ...] = ()  # method, path, place
    computed: tuple[str, ...] = ()  # expressions that give a route, and are no literals
