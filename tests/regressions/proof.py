"""`make regressions`: small changes to the release's source, which the lab must tell from its known defects.

Each is built and started as a project's own source would be, so its name keeps this out of `make test`.
"""

import pytest

from tests.packs.admission.proof import SDK, SERVER, admit, build, edit, source  # noqa: F401
from tests.support import faultlab, faultlab_json

pytestmark = pytest.mark.usefixtures("source")

RECOVERY = (
    f"{SERVER}/event_service.py",
    ")\n                    self._conversation._on_event(error_event)",
    ")\n                    self._conversation.navigate_to(first_action.parent_id)",
)
REGRESSIONS = {
    "recovery": (RECOVERY, "crash/unconfirmed-action", "EFFECT-ACCOUNTED-001/hidden-from-model"),
    "renewal": (
        (
            f"{SERVER}/conversation_service.py",
            """            while True:
                await asyncio.sleep(LEASE_RENEW_INTERVAL_SECONDS)
                event_services = self._event_services
""",
            """            event_services = dict(self._event_services or {})
            while True:
                await asyncio.sleep(LEASE_RENEW_INTERVAL_SECONDS)
""",
        ),
        "lease/renewal",
        "LEASE-FENCE-001/lease-lapsed",
    ),
    "flush": (
        (f"{SERVER}/conversation_service.py", "\n        if self.queue:\n", "\n        if False:\n"),
        "webhooks/clean-stop",
        "WEBHOOK-001/missing",
    ),
    "delete": (
        (f"{SERVER}/conversation_service.py", "", "safe_rmtree = lambda path, *_: Path(path).rename(f'{path}.old')"),
        "cleanup/delete",
        "RESOURCE-CLEANUP-001/text-left",
    ),
    "in-place": (
        (f"{SDK}/io/local.py", "atomic_write_text(Path(full_path), contents)", "Path(full_path).write_text(contents)"),
        "crash/mid-write",
        "LOG-DURABLE-001/torn-write",
    ),
}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "source"


def new_in(document):
    found = (each for run in document["runs"] for contract in run["contracts"] for each in contract["violations"])
    return {"/".join(each["signature"].split("/")[:2]) for each in found if not (each["known"] or each["advisory"])}


@pytest.mark.parametrize("name", REGRESSIONS)
def test_a_small_regression_is_new(folder, tmp_path, name):
    change, scenario, expected = REGRESSIONS[name]
    edit(folder, *change)
    code, document = faultlab_json("run", scenario, "--target", folder, cwd=tmp_path)
    assert (code, expected in new_in(document)) == (1, True)


def test_broken_crash_recovery_is_not_admitted(need, folder, tmp_path):
    need("bwrap")
    for words in (("keygen", "owner"), ("keygen", "runner"), ("init", "policy")):
        assert faultlab("bundle", *words, cwd=tmp_path).returncode == 0
    (tmp_path / "policy/campaigns/pull-request.yaml").write_text("scenarios: [crash/unconfirmed-action]")
    assert faultlab("bundle", "activate", build(tmp_path), "--key", "owner.key", cwd=tmp_path).returncode == 0
    edit(folder, *RECOVERY)
    code, document = admit(tmp_path, folder)
    assert (code, document["admitted"], document["entries"][0]["exceptions"]) == (1, False, [])
    assert "EFFECT-ACCOUNTED-001/hidden-from-model" in new_in(document)


def test_a_fix_is_told_as_fixed_and_its_loss_as_new(folder, tmp_path):
    agent, run = folder / SDK / "agent/agent.py", ("run", "crash/approved-action", "--target", folder)
    unfixed, runs_them = agent.read_text(), "await self._aexecute_actions(conversation, pending_actions, on_event)"
    edit(folder, f"{SDK}/agent/agent.py", runs_them, f"state._save_base_state(state._fs)\n            {runs_them}")
    done = faultlab(*run, cwd=tmp_path)
    assert (done.returncode, "fixed: D2 " in done.stdout, "known D2 " in done.stdout) == (0, True, False)
    assert faultlab_json("check", cwd=tmp_path)[1]["fixed"] == ["D2"]
    assert faultlab_json("known", cwd=tmp_path)[1]["fixed"] == ["D2"]
    agent.write_text(unfixed)
    code, document = faultlab_json(*run, "--known", "faultlab-known.yaml", cwd=tmp_path)
    assert (code, new_in(document)) == (1, {"EFFECT-ONCE-001/duplicated"})


def test_the_handover_race_never_shows_once_it_is_fixed(folder, tmp_path):
    socket, remembers = f"{SERVER}/session_socket.py", "        buffered = self._buffer\n"
    edit(folder, socket, "    events: EventLog\n\n", "    events: EventLog\n    replayed: int | None = None\n")
    edit(folder, socket, remembers, f"{remembers}        self.replayed = through_seq\n")
    drops = "        if None not in (seq, self.replayed) and seq <= self.replayed:\n            return\n"
    edit(folder, socket, "        frame: SessionFrameBase = (", f"{drops}        frame: SessionFrameBase = (")
    argv = ("run", "replay/stored-before-published", "--target", folder, "--repeat", 100, "--coverage")
    code, document = faultlab_json(*argv, cwd=tmp_path)
    assert (code, {run["verdict"] for run in document["runs"]}, document["fixed"]) == (0, {"pass"}, ["D26"])
    changed = document["code_coverage"]["changed"]
    assert [name.split()[1] for name in changed["entered"]] == [
        "_SessionSubscriber._emit",
        "_SessionSubscriber.go_live",
    ]
