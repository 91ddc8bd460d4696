"""Gives every finding a reproducer, and makes those of the new ones sure and small while there is time."""

from collections.abc import Callable
from pathlib import Path

from lab.campaign import corpus
from lab.campaign.ledger import Ledger
from lab.campaign.summary import Played, findings_of, past_campaigns
from lab.explore.findings import Investigator, group


def keep_reproducers(
    ledger: Ledger, results: Played, investigator: Investigator | None, may_go_on: Callable[[], bool]
) -> None:
    store, kept = ledger.store, corpus.reproducers(ledger.store)
    runs = {run.id: (item, run) for item, run in results if run}
    found = findings_of(ledger, results, past_campaigns(store, ledger.id))
    found = [each for each in found if each.shown and not each.advisory]
    for each in found:
        if each.signature not in kept:
            item, run = runs[each.runs[0]]
            corpus.keep(
                store, corpus.Reproducer(signature=each.signature, message=each.message, text=item.text, run=run.id)
            )
    for each in found:
        sure = each.signature in kept and (tried := kept[each.signature].reproduction) and tried.cause == "target"
        if investigator and may_go_on() and not (each.exception or sure):
            run = runs[each.runs[0]][1]
            [finding] = (one for one in group([run]) if one.signature == each.signature)
            investigator.investigate(finding, run, reproduce=True)
            assert finding.schedule and finding.brief and finding.run
            reproducer = corpus.Reproducer(
                signature=each.signature,
                message=each.message,
                text=Path(finding.schedule).read_text(encoding="utf-8"),
                run=finding.run,
                reproduction=finding.reproduction,
                brief=str(Path(finding.brief).relative_to(store.path)),
            )
            corpus.keep(store, reproducer)
