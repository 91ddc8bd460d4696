"""`import`."""

from argparse import Namespace
from pathlib import Path

from lab.agents.optional.incidents import MAX_BYTES, Incidents
from lab.agents.registry import default_release, require
from lab.cli.options import baseline, write_junit
from lab.cli.play.outcome import conclude
from lab.errors import InputError
from lab.history.store import Store
from lab.history.text import read_text
from lab.postmortem.importing import import_conversation


def import_all(arguments: Namespace) -> int:
    store, paths = Store(Path(arguments.store)), list(map(Path, arguments.paths))
    release, known, keep_text = baseline(arguments) or default_release(), arguments.known, arguments.keep_text
    log = _read_log(Path(arguments.log)) if arguments.log else None
    write_junit(arguments)
    results = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
    try:
        for found in require(Incidents, "import").find_conversations(paths):
            store.create()
            run = import_conversation(found, store, baseline=release, log=log, known=known, keep_text=keep_text)
            results.append(run)
    except RecursionError:
        raise InputError(f"{', '.join(arguments.paths)}: something in it is nested too deeply") from None
    except OSError as error:
        raise InputError(f"cannot write to the store {store.path}: {error.strerror}") from None
    return conclude(results, [], arguments)


def _read_log(path: Path) -> str:
    """Read a log, replacing bytes that are not text: it may have been cut anywhere."""
    try:
        return read_text(path, MAX_BYTES)
    except InputError as error:
        if "not valid" not in str(error):
            raise
        return path.read_text(encoding="utf-8", errors="replace")
