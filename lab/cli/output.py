"""Standard output under `--json`."""

import sys

import msgspec

from lab.history.text import encode_json


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(encode_json(value)) + b"\n")
