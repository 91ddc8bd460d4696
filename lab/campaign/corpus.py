"""The smallest schedule that is known to show each finding. Later campaigns run these first."""

from msgspec import Struct

from lab.campaign.ledger import FORMAT, read_json
from lab.errors import InputError, unknown
from lab.explore.findings import name_of
from lab.history.store import Store
from lab.history.text import write_json
from lab.schedule import drafts
from lab.verdicts.findings import Reproduction


class Reproducer(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    signature: str
    message: str
    text: str
    run: str
    reproduction: Reproduction | None = None
    brief: str | None = None  # within the store

    @property
    def name(self) -> str:
        return name_of(self.signature)


def reproducers(store: Store) -> dict[str, Reproducer]:
    found = (read_json(path, Reproducer) for path in sorted(store.path.glob("corpus/*.json")))
    return {each.signature: each for each in found}


def keep(store: Store, reproducer: Reproducer) -> None:
    (store.path / "corpus").mkdir(exist_ok=True)
    write_json(store.path / "corpus" / f"{reproducer.name}.json", reproducer)


def as_scenario(store: Store, word: str) -> tuple[str, str]:
    """Return the name and the text of a scenario for review, from a finding's name or signature."""
    kept = {each.name: (each.signature, each.message, each.text) for each in reproducers(store).values()}
    for brief in sorted(store.path.glob("findings/*/brief.json")):  # those of sweeps and explorations
        said = read_json(brief, dict)
        kept.setdefault(
            brief.parent.name,
            (said["signature"], said["message"], brief.with_name("schedule.yaml").read_text(encoding="utf-8")),
        )
    if (name := word if word in kept else name_of(word)) not in kept:
        raise InputError(unknown("finding", word, kept))
    signature, message, text = kept[name]
    head = {"about": f"To review: {message}", "exercises": [signature.split("/")[0]]}
    return name, f"# It has shown {signature}.\n" + drafts.as_text(drafts.from_text(text) | head)
