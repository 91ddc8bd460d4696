"""The example agent, and what each of its planted bugs comes to."""

import shutil

from tests.support import ROOT

TINY = ROOT / "examples/tiny"

# The schedule that shows it, its code, and the healthy schedule and the fault from which a sweep finds it.
BUGS = {
    "rerun-after-crash": ("crash-in-command", "EFFECT-ONCE-001/duplicated", "deploy", "restart"),
    "late-commit": ("crash-while-thinking", "LOG-DURABLE-001/acknowledged-lost", "deploy", "restart"),
    "skip-on-resume": ("reconnect", "WS-REPLAY-001/missing", "deploy", "reconnect"),
    "cancel-spares-command": ("cancel", "INTERRUPT-STOP-001/command-survives", "deploy", "interrupt"),
    "forget-ask-first": ("approve-after-restart", "EFFECT-CONSENT-001/unapproved", "approve", "restart"),
}


def copy_of_tiny(folder, *edits):
    """Each edit is a file, a text in it, and what takes its place."""
    shutil.copytree(TINY, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))
    return folder


def violations(run):
    return [each for contract in run["contracts"] for each in contract["violations"]]


def broken(run):
    return {"/".join(each["signature"].split("/")[:2]) for each in violations(run) if not each["advisory"]}
