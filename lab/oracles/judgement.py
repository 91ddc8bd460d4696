"""What an oracle returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lab.history.facts import Fact
from lab.history.history import History


@dataclass(frozen=True)
class Violation:
    code: str
    message: str
    evidence: tuple[int, ...]
    circumstances: Mapping[str, str]  # with the code, what tells one defect from another
    certificate: Mapping[str, object] | None = None  # the figures that it rests on, and the rule that gave them


@dataclass
class Judgement:
    exercised: bool = False  # the history held something that could have broken the contract
    violations: list[Violation] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)  # what it saw, and can neither pass nor hold against the target

    def flag(self, code: str, message: str, /, *evidence: Fact | int | None, **circumstances: str | None) -> None:
        """Record a violation with its evidence. A circumstance that is None is left out."""
        records = {each.seq if isinstance(each, Fact) else each for each in evidence if each}
        self.exercised = True
        present = {name: value for name, value in circumstances.items() if value is not None}
        self.violations.append(Violation(code, message, tuple(sorted(records)), present))


Oracle = Callable[[History], Judgement]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")
