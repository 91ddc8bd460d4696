"""Finds schedules: the shipped scenarios by name or family, and a user's by path."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab.errors import InputError, unknown
from lab.history.text import read_text
from lab.plugins import cached_until_edit, in_force
from lab.schedule.document import MAX_FILE_BYTES
from lab.schedule.model import Schedule
from lab.schedule.parse import parse_schedule

SHIPPED = Path(__file__).resolve().parents[2] / "scenarios"
AGENTS = SHIPPED / "agents"  # a folder for each shipped adapter but the default
_NOT_FAMILIES = ("campaigns", "conformance", "contracts", "models")
_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Scenario:
    name: str  # what `faultlab run` takes to run it again
    text: str
    schedule: Schedule
    named: bool = field(default=True, compare=False)  # or else it came with a family or a folder


def shipped() -> dict[str, Path]:
    """With the family of the adapter in force, if it has one."""
    return dict(_shipped_for(in_force().adapter))


@cached_until_edit
def _shipped_for(adapter: str) -> dict[str, Path]:
    paths = sorted(SHIPPED.glob("*/*.yaml"))
    own = [path for path in sorted(AGENTS.glob("*/schedules/*.yaml")) if path.parents[1].name == adapter]
    found = {f"{path.parent.name}/{path.stem}": path for path in paths if path.parent.name not in _NOT_FAMILIES}
    return found | {f"{adapter}/{path.stem}": path for path in own}


def files_named(words: Sequence[str]) -> dict[str, Path]:
    paths = {} if words else shipped()
    for word in words:
        paths |= _resolve(word)
    return paths


def select(words: Sequence[str], contracts: Collection[str]) -> list[Scenario]:
    """Load what the words name, each once; no words name every shipped scenario."""
    scenarios = []
    for name, path in files_named(words).items():
        text = read_text(path, MAX_FILE_BYTES)
        schedule = parse_schedule(text, origin=str(path), contracts=contracts)
        scenarios.append(Scenario(name, text, schedule, named=name in {word.rstrip("/") for word in words}))
    return scenarios


def select_one(word: str, contracts: Collection[str]) -> Scenario:
    found = select([word], contracts)
    if len(found) > 1:
        raise InputError(f"{word} holds {len(found)} scenarios; name one, such as {found[0].name}")
    return found[0]


def _resolve(word: str) -> dict[str, Path]:
    """A shipped name wins over a local folder of the same name; `./NAME` asks for the local one."""
    known = shipped()
    if found := {name: path for name, path in known.items() if word.rstrip("/") in (name, name.split("/")[0])}:
        return found
    path = Path(word)
    try:
        if word and path.is_dir():
            files = sorted(
                each
                for each in path.rglob("*")
                if each.suffix.lower() in _SUFFIXES
                and not any(part.startswith(".") for part in each.relative_to(path).parts)
            )
            if not files:
                raise InputError(f"{word}: this folder holds no schedule ({', '.join(_SUFFIXES)})")
            return {str(each): each for each in files}
        if word and (path.exists() or path.suffix.lower() in _SUFFIXES):
            return {word: path}
    except OSError as error:
        raise InputError(f"{word[:200]}: cannot be read: {error.strerror}") from None
    families = {name.split("/")[0] for name in known}
    raise InputError(unknown("scenario, family or file", word, {*known, *families}))


def kept_baseline(release: str) -> Path:
    """Where a bundle keeps a release's OpenAPI document, so that it never depends on a later install."""
    return SHIPPED / "baselines" / f"{release}.json"
