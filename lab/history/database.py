"""DuckDB over a store. The file is only a cache of the journals: no run waits for it or depends on it."""

import contextlib
import json
import re
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

import duckdb
import msgspec

from lab.errors import InputError
from lab.history.history import TABLES, History
from lab.history.store import RunFolder, Store
from lab.history.summary import SUMMARY_TABLES
from lab.history.text import clean, encode_json

Rows = Mapping[str, Sequence[msgspec.Struct]]
Connection = duckdb.DuckDBPyConnection

_ALL_TABLES: dict[str, type[msgspec.Struct]] = {**SUMMARY_TABLES, **TABLES}
_TYPES = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR", bool: "BOOLEAN"}
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_RUNS_PER_COMMIT = 50


def columns(table: str) -> dict[str, str]:
    return {"run": "VARCHAR"} | _columns_of(_ALL_TABLES[table])


def _columns_of(kind: type[msgspec.Struct]) -> dict[str, str]:
    return {field.name: _sql_type(field.type) for field in msgspec.structs.fields(kind)}


def in_memory() -> Connection:
    return duckdb.connect(config=_CONFIG)


def lay_out(connection: Connection, table: str, kind: type[msgspec.Struct], rows: Sequence[msgspec.Struct]) -> None:
    """A table that lasts only as long as the connection."""
    query = f"SELECT r.* FROM (SELECT unnest(from_json(?, '{json.dumps([_columns_of(kind)])}')) AS r)"
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS {query}", [encode_json(rows).decode()])


def _sql_type(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return _TYPES[str]
    if not get_args(annotation):
        return _TYPES[annotation]
    inner = _sql_type(get_args(annotation)[0])
    return f"{inner}[]" if get_origin(annotation) is list else inner


def count_rows(history: History, query: str, *, within_s: float) -> int:
    """Run a schedule's query on one history. A schedule is data, so the query can reach no file."""
    named = [table for table in TABLES if re.search(rf"\b{table}\b", query, re.IGNORECASE)]
    with duckdb.connect(config=_CONFIG | {"enable_external_access": False, "threads": 1}) as connection:
        for table in named:
            _create(connection, table)
            _insert(connection, table, [("this", getattr(history, table))])
        deadline = threading.Timer(within_s, connection.interrupt)
        deadline.start()
        try:
            return len(fetch(connection, query)[1])
        finally:
            deadline.cancel()


def fetch(connection: Connection, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    try:
        statements = connection.extract_statements(clean(query))
        if len(statements) != 1 or statements[0].type.name not in ("SELECT", "EXPLAIN"):
            raise InputError("give one query that only reads (SELECT, DESCRIBE, SHOW TABLES)")
        result = connection.execute(statements[0])
        return [column[0] for column in result.description], result.fetchall()
    except duckdb.Error as error:
        raise InputError(f"bad query: {error}") from None


@contextlib.contextmanager
def open_store(store: Store, load: Callable[[RunFolder], Rows], rules: str) -> Iterator[Connection]:
    """A connection that holds every run: the file if it is free, else a copy built in memory.

    `rules` stands for whatever `load` depends on; a file made under other rules is rebuilt.
    """
    with _open_file(store, rules) or _prepared(duckdb.connect(config=_CONFIG), rules) as connection:
        _drop_outdated(connection, store)
        _load_missing(connection, store, load)
        yield connection


def refresh(store: Store, load: Callable[[RunFolder], Rows], rules: str) -> None:
    """Add new runs to the file, unless someone holds it."""
    if connection := _open_file(store, rules):
        with connection, contextlib.suppress(duckdb.IOException, duckdb.TransactionException):
            _load_missing(connection, store, load)


def _open_file(store: Store, rules: str) -> Connection | None:
    for _ in range(2):
        try:
            config = _CONFIG | {"storage_compatibility_version": "v1.0.0"}
            return _prepared(duckdb.connect(store.database, config=config), rules)
        except duckdb.Error as error:
            if isinstance(error, duckdb.ConnectionException) or "lock" in re.findall(r"\w+", str(error).lower()):
                break
        with contextlib.suppress(OSError):  # damaged, or written by a newer DuckDB
            store.database.unlink()
            store.database.with_suffix(".duckdb.wal").unlink()
    return None


def _prepared(connection: Connection, rules: str) -> Connection:
    connection.execute("CREATE SCHEMA IF NOT EXISTS faultlab; CREATE TABLE IF NOT EXISTS faultlab.rules (rules TEXT)")
    if connection.execute("FROM faultlab.rules").fetchall() != [(rules,)]:
        connection.begin()
        for table in _ALL_TABLES:
            _create(connection, table)
        connection.execute("CREATE OR REPLACE TABLE faultlab.loaded (run TEXT, checksum BIGINT)")
        connection.execute("CREATE OR REPLACE TABLE faultlab.rules AS SELECT ? AS rules", [rules])
        connection.commit()
    return connection


def _checksum(run: RunFolder) -> int | None:
    """Of the content, since damage changes neither a file's size nor its time."""
    try:
        return zlib.crc32(run.journal.read_bytes())
    except OSError:  # another command has just dropped it, or it cannot be read
        return None


def _drop_outdated(connection: Connection, store: Store) -> None:
    loaded = connection.execute("FROM faultlab.loaded").fetchall()
    if outdated := [run for run, checksum in loaded if checksum is None or _checksum(store.run(run)) != checksum]:
        connection.begin()
        for table in (*_ALL_TABLES, "faultlab.loaded"):
            connection.execute(f"DELETE FROM {table} WHERE run IN (SELECT unnest(?))", [outdated])
        connection.commit()


def _load_missing(connection: Connection, store: Store, load: Callable[[RunFolder], Rows]) -> None:
    loaded = {run for run, _ in connection.execute("FROM faultlab.loaded").fetchall()}
    missing = [run for run in store.runs() if run.id not in loaded]
    for start in range(0, len(missing), _RUNS_PER_COMMIT):
        # The checksum comes first: a journal that grows meanwhile is then loaded again next time.
        checksums = {run: _checksum(run) for run in missing[start : start + _RUNS_PER_COMMIT]}
        batch = {run: load(run) for run in checksums}
        connection.begin()
        for table in _ALL_TABLES:
            _insert(connection, table, [(run.id, rows.get(table, ())) for run, rows in batch.items()])
        connection.executemany("INSERT INTO faultlab.loaded VALUES (?, ?)", [(run.id, checksums[run]) for run in batch])
        connection.commit()


def _create(connection: Connection, table: str) -> None:
    declared = ", ".join(f'"{name}" {kind}' for name, kind in columns(table).items())
    connection.execute(f"CREATE OR REPLACE TABLE {table} ({declared})")


def _insert(connection: Connection, table: str, runs: Sequence[tuple[str, Sequence[msgspec.Struct]]]) -> None:
    """Rows go in as one JSON document, hundreds of times faster than one at a time."""
    rows = [{"run": run} | msgspec.structs.asdict(row) for run, each in runs for row in each]
    if rows:
        shape = json.dumps([columns(table)])
        connection.execute(
            f"INSERT INTO {table} SELECT r.* FROM (SELECT unnest(from_json(?, '{shape}')) AS r)",
            [encode_json(rows).decode()],
        )
