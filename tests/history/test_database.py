import shutil
import subprocess
import sys

import msgspec
import pytest

from lab.errors import InputError
from lab.history.database import count_rows, open_store
from lab.history.history import TABLES, History
from lab.history.store import Store
from lab.runner.judging import table_rows
from tests.support import faultlab_json


@pytest.fixture(scope="module")
def played(play):
    return play("replay/disruption")


@pytest.fixture
def store(played, tmp_path):
    shutil.copytree(played.folder.path, tmp_path / "runs/one")
    return Store(tmp_path)


def count_runs(store):
    return faultlab_json("sql", "SELECT count(*) AS n FROM runs", "--store", store.path)[1][0]["n"]


def test_the_tables_hold_exactly_the_facts_that_the_oracles_saw(played, store):
    with open_store(store, table_rows, "rules") as connection:
        for table in TABLES:
            rows = connection.execute(f"SELECT * EXCLUDE (run) FROM {table}").fetchall()
            assert rows == [msgspec.structs.astuple(fact) for fact in getattr(played.history, table)], table


def test_the_file_follows_the_journals_and_is_rebuilt_when_damaged(store):
    assert count_runs(store) == 1
    shutil.copytree(store.path / "runs/one", store.path / "runs/two")
    assert count_runs(store) == 2
    shutil.rmtree(store.path / "runs/one")
    assert count_runs(store) == 1
    store.database.write_bytes(b"junk" * 5000)
    assert count_runs(store) == 1


def test_someone_who_holds_the_file_open_hides_nothing(store):
    count_runs(store)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, store.database], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        inode = store.database.stat().st_ino
        shutil.copytree(store.path / "runs/one", store.path / "runs/two")
        assert (count_runs(store), store.database.stat().st_ino) == (2, inode)


@pytest.mark.parametrize(
    "query", ["FROM read_text('pyproject.toml')", "COPY (SELECT 1) TO 'x'", "DELETE FROM events", "SELECT 1; SELECT 2"]
)
def test_a_schedules_query_can_only_read_its_history(query):
    with pytest.raises(InputError):
        count_rows(History(), query, within_s=30)
