"""The table of `controls` and of `track-record`."""

from collections import Counter

from rich.console import Console
from rich.table import Table

from lab.report.terminal import STYLES, text
from lab.verdicts.proofs import Proofs

_WORDS = {"pass": "caught", "fail": "failed", "blocked": "blocked"}


def print_proofs(out: Console, outcome: Proofs, title: str) -> None:
    releases = any(proof.bad_target != proof.good_target for proof in outcome.proofs)
    table = Table(box=None, pad_edge=False)
    for heading in (title, "Contract", *(("Bad", "Good") if releases else ()), "Result"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Observation", overflow="fold", min_width=24)
    for proof in outcome.proofs:
        observation = f"{proof.code}: {proof.detail}" if proof.verdict == "pass" and proof.code else proof.detail
        table.add_row(
            text((proof.name, "cyan")),
            text(proof.contract),
            *map(text, (proof.bad_target, proof.good_target) if releases else ()),
            text((_WORDS[proof.verdict], STYLES[proof.verdict])),
            text(observation),
        )
    out.width = out.width if out.is_terminal else 10_000
    out.print(table, "", soft_wrap=False)
    for reason in outcome.blocked:
        out.print(text(("blocked", STYLES["blocked"]), f": {reason}"))
    counts = Counter(_WORDS[proof.verdict] for proof in outcome.proofs)
    summary = ", ".join(f"{count} {word}" for word, count in counts.most_common()) or "none"
    out.print(text((f"{summary} of {len(outcome.proofs)}", "bold"), f" (exit code {outcome.exit_code})"))
