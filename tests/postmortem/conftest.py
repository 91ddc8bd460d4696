import pytest

from lab.agents.openhands import incidents as sources
from lab.history.store import Store
from lab.postmortem.importing import import_conversation
from tests.support import Played


@pytest.fixture
def imported(tmp_path):
    def imported(*paths, log=None, keep_text=False):
        (store := Store(tmp_path / "store")).create()
        return [
            Played(import_conversation(each, store, baseline="1.58.2", log=log, keep_text=keep_text))
            for each in sources.find(paths)
        ]

    return imported
