import json

import pytest

from lab.campaign import corpus, ledger, pages, summary
from lab.campaign.engine import Engine, locally
from lab.campaign.investigating import keep_reproducers
from lab.campaign.plan import Plan, SweepPlan
from lab.campaign.roster import roster
from lab.errors import Blocked
from lab.history.store import Store
from lab.runner.batch import NoProgress
from tests.support import ROOT, faultlab, faultlab_json


@pytest.fixture
def begin(runner, tmp_path):
    usual, store = runner.options.store, Store(tmp_path / "store")
    runner.use_store(store)
    store.create()

    def begin(target="1.58.2", **plan):
        header = ledger.Header(name="c", about="", targets=(target,), baseline=None, stock=False, budget_s=None)
        return ledger.Ledger.create(store, header, roster(Plan(**plan), ROOT, header.targets, []))

    yield begin
    runner.use_store(usual)


def finish(campaign, runner, budget_s=None):
    engine = Engine(campaign, NoProgress(), budget_s)
    engine.play(locally(runner))
    results = summary.played(campaign)
    keep_reproducers(campaign, results, None, lambda: False)
    return summary.summarise(campaign, results, engine.troubles, ["no time"] * engine.out_of_time, strict=False)


@pytest.mark.slow
def test_scenarios_controls_and_sweeps_are_played_reported_promoted_and_pruned(begin, runner, tmp_path):
    sweep = SweepPlan("delivery/one-turn", ("interrupt",), ("effect",))
    campaign = begin(scenarios=("crash/approved-action",), controls=("drop-abort",), sweeps=(sweep,))
    found = finish(campaign, runner)
    assert [each.kind for each in found.roster] == ["scenario", "scenario", "control", "sweep", "swept", "swept"]
    assert (found.exit_code, found.blocked, [each.verdict for each in found.controls]) == (0, [], ["pass"])
    assert (found.findings[0].exception, found.findings[0].state) == ("D2", "known")
    assert "Controls: 1 of 1 detected" in pages.as_markdown(found)
    store = ("--store", campaign.store.path)
    code, again = faultlab_json("campaign", "--resume", *store, "--html", tmp_path / "c.html")
    assert (code, len(again["runs"]), len(campaign.store.runs())) == (0, 6, 6)
    query = "SELECT DISTINCT exception FROM findings WHERE NOT advisory ORDER BY 1"
    assert faultlab_json("sql", query, *store)[1] == [{"exception": "D16"}, {"exception": "D2"}]
    promote = ("promote", found.findings[0].signature, "--to", tmp_path / "s.yaml", *store)
    assert [faultlab(*promote).returncode for _ in range(2)] == [0, 2]
    assert "approve" in (tmp_path / "s.yaml").read_text()
    assert len(faultlab_json("prune", "--max-size", "1", *store)[1]["removed"]) == 5
    assert {run.id for run in campaign.store.runs()} == {
        each.run for each in corpus.reproducers(campaign.store).values()
    }


def test_a_resume_adopts_what_had_ended_drops_what_had_not_and_plays_the_rest(begin, runner):
    campaign = begin(scenarios=("delivery/one-turn",), repeat=3)
    first, second, third = (each.run for each in finish(campaign, runner).roster)
    progress = campaign.path / "progress.jsonl"
    lines = [line for line in progress.read_text().split() if not json.loads(line)["done"] or first in line]
    progress.write_text("\n".join(lines) + '\n{"item":"2","ru')
    campaign.store.run(third).result.unlink()
    runs = [each.run for each in finish(campaign, runner).roster]
    assert runs[:2] == [first, second] and runs[2] != third
    assert {run.id for run in campaign.store.runs()} == set(runs)


def test_work_with_no_result_is_blocked_with_its_cause(begin, runner):
    late = finish(begin(scenarios=("lease",)), runner, budget_s=1e-9)
    assert (late.exit_code, {(each.verdict, each.cause) for each in late.roster}) == (3, {("blocked", "no time")})
    nowhere = finish(begin("/no/such/folder", scenarios=("lease",)), runner)
    assert (nowhere.exit_code, "unknown target" in nowhere.blocked[0]) == (3, True)


def test_a_disk_with_no_room_stops_it(begin, runner, monkeypatch):
    monkeypatch.setattr(ledger, "TO_BEGIN", ledger.TO_BEGIN._replace(bytes=2**62))
    with pytest.raises(Blocked, match=r"is full.*--resume"):
        finish(begin(scenarios=("lease",)), runner)
