"""What a power loss leaves of the files that a guarded program wrote."""

import contextlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.errors import Blocked
from lab.hosts.confining.containment import NOTES, Containment, guarded
from lab.hosts.confining.power import VolatileDisk
from lab.hosts.confining.seccomp import compiled_filter

HELPERS = """
import mmap, os, sqlite3
def write(name, text, flags=0, then=None):
    file = os.open(name, os.O_RDWR | os.O_CREAT | os.O_APPEND | flags)
    os.write(file, text.encode())
    if then:
        then(file)
    os.close(file)
def sync_names():
    os.fsync(os.open(".", os.O_RDONLY))
def scribble(file):
    (mapped := mmap.mmap(file, 0))[:] = b"map"
    mapped.flush()
"""
WRITES = """
for name in ("replaced", "replaced-unsynced", "replaced-for-good", "removed", "appended", "emptied"):
    write(name, "old", then=os.fsync)
write("fdatasync", "new", then=os.fdatasync)
write("msync", "new", then=scribble)
write("rwf", "", then=lambda file: os.pwritev(file, [b"new"], 0, os.RWF_DSYNC))
write("o_sync.tmp", "new", os.O_SYNC); os.rename("o_sync.tmp", "o_sync")
write("tmp", "new", then=os.fsync); os.rename("tmp", "replaced-for-good")
os.symlink("removed", "link")
sync_names()
write("tmp", "new", then=os.fsync); os.rename("tmp", "replaced")
write("tmp", "new"); os.rename("tmp", "replaced-unsynced")
write("appended", "new")
write("emptied", "", os.O_TRUNC)
write("gone", "old", then=os.fsync); os.unlink("gone"); write("in-its-inode", "new")
os.unlink("removed")
os.mkdir("folder"); write("folder/file", "new", then=os.fsync)
write("last", "new", os.O_DSYNC)
"""
EITHER_WAY = {"appended": "old", "emptied": "old", "msync": "map"}
EITHER_WAY |= dict.fromkeys(("fdatasync", "rwf", "o_sync", "replaced-for-good"), "new")


def crashed(scratch, code):
    """Run code in a storage, and return that and its disk."""
    (storage := scratch / "storage").mkdir(exist_ok=True)
    disk = VolatileDisk(scratch, storage)
    rules = disk.added_to(Containment().rules(folders=[storage], notes=scratch / NOTES))
    argv = [sys.executable, "-ISc", f"{HELPERS}\n{code}\nos._exit(0)"]
    subprocess.run(guarded(argv, rules | compiled_filter(with_syncs=True)), cwd=storage, check=True, timeout=60)
    return storage, disk


def files(storage):
    return {str(path.relative_to(storage)): path.read_text() for path in storage.rglob("*") if path.is_file()}


def test_a_file_keeps_its_name_and_what_was_synced(tmp_path):
    storage, disk = crashed(tmp_path, WRITES)
    assert disk.lose_power(names=False) == ["appended", "emptied", "in-its-inode", "replaced-unsynced"]
    empty, new = ("replaced-unsynced", "in-its-inode"), ("replaced", "folder/file", "last")
    assert files(storage) == EITHER_WAY | dict.fromkeys(empty, "") | dict.fromkeys(new, "new")
    assert disk.lose_power(names=True) == []  # what outlasted one is on the disk


def test_with_names_a_folder_goes_back_to_its_last_sync(tmp_path):
    storage, disk = crashed(tmp_path, WRITES)
    disk.lose_power(names=True)
    assert files(storage) == EITHER_WAY | dict.fromkeys(("replaced", "replaced-unsynced", "removed", "link"), "old")


def test_sync_keeps_everything_and_a_later_process_syncs_what_an_earlier_wrote(tmp_path):
    crashed(tmp_path, "os.mkdir('a'); write('a/b', 'one'); os.sync(); write('a/b', 'two'); write('a/c', 'lost')")
    storage, disk = crashed(tmp_path, "os.fsync(os.open('a/b', os.O_RDONLY))")
    disk.lose_power(names=True)
    assert files(storage) == {"a/b": "onetwo"}


@pytest.mark.parametrize("names", [False, True])
def test_sqlite_keeps_what_its_settings_say(tmp_path, names):
    kept = {"WAL FULL": 3, "WAL NORMAL": 0, "WAL OFF": 0, "DELETE FULL": 3 - names, "DELETE EXTRA": 3, "DELETE OFF": 0}
    code = f"""
held = []
for name in {list(kept)}:
    os.mkdir(name); sync_names()
    held.append(db := sqlite3.connect(name + "/db", isolation_level=None))
    db.executescript("PRAGMA synchronous = {{1}}; PRAGMA journal_mode = {{0}}".format(*name.split()))
    for table in "abc":
        db.execute(f"CREATE TABLE {{table}} AS SELECT randomblob(50000)")
"""
    storage, disk = crashed(tmp_path, code)
    disk.lose_power(names=names)
    for name, tables in kept.items():
        with contextlib.closing(sqlite3.connect(storage / name / "db")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("SELECT count(*) FROM sqlite_master").fetchall() == [(tables,)], name


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["write", "sync", "names", "move", "remove"]), *[st.sampled_from("ab")] * 2)))
def test_any_order_of_changes_and_syncs_leaves_the_synced_names_with_their_synced_contents(changes):
    with tempfile.TemporaryDirectory() as scratch:
        (storage := Path(scratch, "storage")).mkdir()
        (storage / "other").touch()
        (disk := VolatileDisk(Path(scratch), storage)).sync(storage / "other")
        now, on_disk = {"other": {"synced": ""}}, {}
        for number, (change, name, other) in enumerate(changes):
            if change == "write":
                (storage / name).write_text(str(number))
                now.setdefault(name, {"synced": ""})["text"] = str(number)
            elif change == "names":
                disk.sync(storage)
                on_disk = dict(now)
            elif change == "sync" and name in now:
                disk.sync(storage / name)
                now[name]["synced"] = now[name]["text"]
            elif change == "move" and name in now:
                os.rename(storage / name, storage / other)
                now[other] = now.pop(name)
            elif change == "remove" and now.pop(name, None):
                (storage / name).unlink()
        disk.lose_power(names=True)
        assert files(storage) == {name: file["synced"] for name, file in on_disk.items()}


def test_an_empty_storage_or_a_torn_log_blocks(tmp_path):
    storage, disk = crashed(tmp_path, "")
    with pytest.raises(Blocked, match="has written nothing"):
        disk.lose_power(names=False)
    (storage / "file").write_text("kept")
    (tmp_path / "syncs.jsonl").write_text('["file", "0')
    with pytest.raises(Blocked, match="cannot tell"):
        disk.lose_power(names=False)
    assert files(storage) == {"file": "kept"}
