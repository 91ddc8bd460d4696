import pytest

from lab.errors import InputError
from lab.history.store import Store
from tests.support import faultlab


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "store")
    store.create()
    store.new_run().journal.touch()
    return store


def test_a_run_is_found_by_any_of_its_names(store):
    (run,) = store.runs()
    assert {store.find(str(word)) for word in ("latest", run.id, run.path, run.journal)} == {run}


@pytest.mark.parametrize("word", ["", "nothing", "a" * 300 + "/b"], ids=len)
def test_a_word_that_names_no_run_is_refused(store, word):
    with pytest.raises(InputError, match="unknown run"):
        store.find(word)


def test_a_query_leaves_nothing_in_a_folder_that_is_no_store(tmp_path):
    done = faultlab("sql", "SELECT 1", "--store", tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])


def test_a_run_with_no_records_is_blocked_and_offers_no_command(store):
    done = faultlab("check", "--store", store.path)
    assert (done.returncode, "journal is empty" in done.stdout, "Reproduce" in done.stdout) == (3, True, False)
