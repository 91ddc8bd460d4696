"""Judges a stored run as if the lab had been killed after each of its records."""

from lab.history.journal import Recording, read_journal
from lab.runner.judging import judge
from lab.targets.registry import adapter_named
from lab.translate import translate


def new_in_prefixes(folder):
    """For each signature that some prefix calls new, the length of the first such prefix."""
    whole = read_journal(folder.journal)
    adapter, found = adapter_named(whole.began.adapter), {}
    for length in range(1, len(whole.entries) + 1):
        entries = whole.entries[:length]
        flaw = whole.flaw if length == len(whole.entries) else "the run did not end"
        result = judge(folder, Recording(whole.began, entries, flaw), translate(entries, adapter))
        for violation in result.violations:
            if violation.is_new:
                found.setdefault(violation.signature, length)
        assert not [reason for reason in result.reasons if "its oracle failed" in reason], length
    return found
