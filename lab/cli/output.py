"""Standard output under `--json`."""

import sys
from collections.abc import Mapping

import msgspec

from lab.history.text import encode_json
from lab.verdicts.results import FORMAT


def print_json(*parts: msgspec.Struct | Mapping[str, object], **fields: object) -> None:
    """Print a command's one document: its format, then the fields of each part, then `fields`."""
    document: dict[str, object] = {"format": FORMAT}
    for part in (*parts, fields):
        document |= msgspec.structs.asdict(part) if isinstance(part, msgspec.Struct) else dict(part)
    print_bare_json(document)


def print_bare_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(encode_json(value)) + b"\n")
