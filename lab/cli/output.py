"""What several commands print in the same way."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping

import msgspec

from lab.history.text import encode_json
from lab.report.terminal import STYLES, console, text
from lab.verdicts.results import FORMAT


def print_json(*parts: msgspec.Struct | Mapping[str, object], **fields: object) -> None:
    """Print a command's one document: its format, then the fields of each part, then `fields`."""
    document: dict[str, object] = {"format": FORMAT}
    for part in (*parts, fields):
        document |= msgspec.structs.asdict(part) if isinstance(part, msgspec.Struct) else dict(part)
    print_bare_json(document)


def tell(arguments: Namespace, line: str, *parts: msgspec.Struct, **fields: object) -> int:
    """Print a command's short answer, as a line or as JSON, and return the exit code of success."""
    if arguments.json:
        print_json(*parts, **fields)
    else:
        console().print(text(line))
    return 0


def print_reasons_blocked(reasons: Iterable[str]) -> None:
    for reason in reasons:
        console().print(text(("blocked", STYLES["blocked"]), f": {reason}"))


def print_bare_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(encode_json(value)) + b"\n")
