import pytest
from msgspec import structs

from lab.explore import providers
from lab.explore.scenarios import in_dialect
from lab.runner.batch import Wanted
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from peers.provider.dialects import DIALECTS
from tests.support import Played


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name != "openai-chat"])
def test_a_disruption_and_a_tool_turn_pass_in_every_dialect(runner, dialect):
    scenarios = [in_dialect(each, dialect) for each in select(["replay/disruption", "delivery/one-turn"], contracts())]
    for result in runner.play(Wanted(scenario=each) for each in scenarios):
        assert {request.dialect for request in Played(result).passed().requests} == {dialect}


def test_the_matrix_tells_outcomes_apart_and_shows_what_changed(runner):
    scenarios = providers.scenarios(["anthropic"], ["crlf", "no-done", "overloaded", "unknown-tool", "finish-length"])
    cells = providers.cells(runner.play(Wanted(scenario=each) for each in scenarios))
    assert [(each.outcome, each.verdict) for each in cells] == [
        ("same", "pass"),
        ("retry", "pass"),
        ("error", "pass"),
        ("silent", "known"),
    ]
    assert providers.changes(cells, cells) == []
    known, new = (structs.replace(cells[3], verdict=each) for each in ("known", "fail"))
    broken = structs.replace(cells[0], outcome="error", verdict="fail")
    assert providers.changes([cells[0], known], [broken, new]) == [(cells[0], broken)]
