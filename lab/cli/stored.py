"""`show` and `sql`."""

import math
from argparse import Namespace
from decimal import Decimal
from pathlib import Path
from typing import Any

from rich.table import Table

from lab.cli.output import print_json
from lab.errors import InputError
from lab.history.store import Store
from lab.report.terminal import console, print_lines, print_run, text
from lab.report.timeline import timeline
from lab.runner.judging import judge, load, rules_digest, table_rows


def show(arguments: Namespace) -> int:
    folder = Store(Path(arguments.store)).find(arguments.run)
    recording, history = load(folder)
    result = judge(folder, recording, history)
    evidence = {seq for contract in result.contracts for each in contract.violations for seq in each.evidence}
    lines = [line for line in timeline(history) if arguments.all or not line.minor or line.seq in evidence]
    if arguments.json:
        shown = [{"seq": line.seq, "t": line.t, "lane": line.lane, "text": line.text.rstrip()} for line in lines]
        print_json({"format": 1, "run": result, "timeline": shown})
    else:
        out = console()
        print_lines(out, lines, marked=evidence)
        out.print()
        print_run(out, [result])
    return 0


def sql(arguments: Namespace) -> int:
    from lab.history.database import fetch, open_store

    store = Store(Path(arguments.store))
    if not store.exists():
        raise InputError(f"there is no store at {store.path}; make a run first, or give --store")
    with open_store(store, table_rows, rules_digest()) as connection:
        names, rows = fetch(connection, arguments.query)
    if arguments.json:
        keys = [name if name not in names[:n] else f"{name}_{n + 1}" for n, name in enumerate(names)]
        print_json([dict(zip(keys, map(_plain, row), strict=True)) for row in rows])
        return 0
    table, out = Table(box=None, pad_edge=False), console()
    for name in names:
        table.add_column(text(name), overflow="fold")
    for row in rows:
        table.add_row(*(text("NULL" if value is None else str(value)) for value in row))
    out.width = out.width if out.is_terminal else 10_000
    out.print(table, soft_wrap=False)
    return 0


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, int | str) else str(value)
