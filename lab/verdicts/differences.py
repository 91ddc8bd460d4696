"""How two targets differ in what the outside sees. The fields are public: add to them, and never take away."""

from collections.abc import Sequence

from msgspec import Struct

DIFFERENCE = "DIFFERENCE"
"""What a signature has in the place of a contract."""
SEEN = (
    "effects",
    "prompts",
    "tools",
    "statuses",
    "answers",
    "events",
    "state",
    "files",
    "streams",
    "webhooks",
    "servers",
    "processes",
)
"""What is compared, the gravest first. A signature has one of them in the place of a code."""


class Change(Struct, frozen=True, kw_only=True):
    signature: str
    before: str | None  # as JSON, on the target of `--against`; None if that has nothing there
    after: str | None
    whose: str  # the conversation, client or server, in the first of its scenarios
    scenarios: tuple[str, ...]
    runs: tuple[str, str]  # the folders of two runs that show it, before and after
    exception: str | None = None  # the entry of the known list that accepts it


class Difference(Struct, frozen=True, kw_only=True):
    """The changes of one kind at one place."""

    what: str
    place: str
    how: str  # added, removed or changed
    known: bool
    changes: tuple[Change, ...]

    @property
    def title(self) -> str:
        return f"{self.what}{f', at {self.place}' if self.place else ''}: {self.how}"


class Compared(Struct, frozen=True, kw_only=True):
    against: str | None = None
    differences: tuple[Difference, ...] = ()
    left_out: tuple[str, ...] = ()  # the places at which something varied between runs of one target


def any_fails(differences: Sequence[Difference], *, strict: bool) -> bool:
    return any(strict or not each.known for each in differences)
