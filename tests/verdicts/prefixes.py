"""Judges a stored run as if the lab had been killed, or got Ctrl-C, after each of its records."""

from lab.agents.registry import adapter_named
from lab.history.journal import Recording, read_journal
from lab.history.kinds import INTERRUPTED
from lab.history.records import Entry, Obstructed, RunEnded
from lab.runner.judging import judge
from lab.translate import translate


def new_in_prefixes(folder, *, interrupted=False):
    """For each signature that some prefix calls new, the length of the first such prefix."""
    whole = read_journal(folder.journal)
    adapter, found = adapter_named(whole.began.adapter), {}
    for length in range(1, len(whole.entries)):
        entries, flaw = whole.entries[:length], "the run did not end"
        if interrupted:
            t, flaw = entries[-1].t, None
            entries += [Entry(length + 1, t, Obstructed(INTERRUPTED)), Entry(length + 2, t, RunEnded())]
        result = judge(folder, Recording(whole.began, entries, flaw), translate(entries, adapter))
        for violation in result.violations:
            if violation.is_new:
                found.setdefault(violation.signature, length)
        assert result.is_blocked and not [each for each in result.reasons if "its oracle failed" in each], length
    return found
