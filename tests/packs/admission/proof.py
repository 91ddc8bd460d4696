"""`make admission-proofs`: the gate as its users run it, on the release's source and on changes to it.

Each candidate is built from nothing, so its name keeps this out of `make test`.
"""

import base64
import json
import os
import re
import shutil
import zipfile

import pytest
from filelock import FileLock

from lab.hosts.installing.cache import cache_folder
from lab.schedule.catalog import SHIPPED
from tests.packs.admission.sources import release_source
from tests.plugins.tiny import TINY
from tests.support import faultlab, faultlab_json, git, write_files

SDK, SERVER = "openhands-sdk/openhands/sdk", "openhands-agent-server/openhands/agent_server"
ROSTER = "scenarios: [surface, structure/layers, replay/from-middle]"
REPLAY_BUG = (f"{SERVER}/session_socket.py", "max(after_seq + 1, 0)", "max(after_seq + 2, 0)")
SMALL_ROSTER = "scenarios: own/untested\ncontrols: LAYERS-001"
UNTESTED = "conversations: {main: {replies: [{calls: [{effect: deploy}]}]}}\nsteps: [{send: Ship it}, settle]"
TOKEN = "a-publishing-token"


@pytest.fixture(scope="session")
def home(need, tmp_path_factory):
    """Holds the keys, and a gate whose bundle was activated on its controls. Parallel workers share it."""
    need("bwrap")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "home"
    with FileLock(f"{folder}.lock"):
        if not (folder / "faultlab-gate/active.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            set_up_gate(folder, ROSTER)
    return folder


@pytest.fixture
def small_home(need, tmp_path_factory):
    """Its controls start no server, so it is quick to activate."""
    need("bwrap")
    return set_up_gate(tmp_path_factory.mktemp("small"), SMALL_ROSTER)


def set_up_gate(folder, roster, *options):
    folder.mkdir(exist_ok=True)
    for words in (("keygen", "owner"), ("keygen", "runner"), ("init", "policy")):
        assert faultlab("bundle", *words, cwd=folder).returncode == 0
    write_files(folder / "policy", {"campaigns/pull-request.yaml": roster, "own/untested.yaml": UNTESTED})
    done = faultlab("bundle", "activate", build(folder, *options), "--key", "owner.key", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def build(home, *more):
    return faultlab_json("bundle", "build", "policy", *more, cwd=home)[1]["bundle"]


@pytest.fixture
def source(tmp_path):
    folder = shutil.copytree(release_source(), tmp_path / "source")
    git(folder, "init", "-qb", "main")
    commit(folder)
    git(folder, "checkout", "-qb", "change")
    return folder


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "A change", "--allow-empty")
    return git(folder, "rev-parse", "HEAD")


def edit(source, name, old, new):
    """With no `old`, it is added at the end."""
    text = (source / name).read_text()
    assert old in text
    (source / name).write_text(text.replace(old, new, 1) if old else f"{text}\n{new}\n")


def admit(home, source, *more):
    commit(source)
    where = ("--store", source.parent / "store", "--out", source.parent / "evidence", "--key", "runner.key")
    env = {**os.environ, "GITHUB_TOKEN": TOKEN}
    return faultlab_json(
        "admit", "--target", source, "--base", "main", "--owner", "owner.pub", *where, *more, cwd=home, env=env
    )


def verify(home, evidence, *more, signer="runner.pub"):
    code, document = faultlab_json("verify", evidence, "--owner", "owner.pub", "--signer", signer, *more, cwd=home)
    return code, " ".join([*document["problems"], *document["blocked"]])


def refusals(home, source):
    code, document = admit(home, source)
    assert (code, document["admitted"], verify(home, source.parent / "evidence")) == (1, False, (1, ""))
    return {each["name"]: " ".join(each["reasons"]) for each in document["entries"] if each["verdict"] != "pass"}


def test_unchanged_it_is_admitted_and_nothing_else_verifies(home, source, tmp_path):
    code, document = admit(home, source)
    assert (code, document["confinement"], {each["verdict"] for each in document["entries"]}) == (
        0,
        "bubblewrap",
        {"pass"},
    )
    assert all(run["stock"] for run in document["runs"])
    evidence, head, base = tmp_path / "evidence", *(git(source, "rev-parse", name) for name in ("HEAD", "main"))
    assert verify(home, evidence, "--head", head, "--base", base, "--target", source) == (0, "")

    def refused(words, *more, **options):
        code, said = verify(home, evidence, *more, **options)
        assert (code, words in said) == (1, True), said

    refused("the head is", "--head", base)
    refused("the base is", "--base", head)
    refused("wrong key", signer="owner.pub")
    edit(source, *REPLAY_BUG)
    refused("is not the source that was attested", "--target", source)
    for file, words in (
        (next(evidence.glob("runs/*/journal.jsonl")), "the journal of"),
        (next(evidence.glob("wheels/*")), ".whl was changed"),
    ):
        file.write_bytes(file.read_bytes() + b"\n")
        refused(words)
    envelope = json.loads((evidence / "attestation.json").read_text())
    payload = base64.b64decode(envelope["payload"]).replace(head.encode(), base.encode())
    (evidence / "attestation.json").write_text(json.dumps(envelope | {"payload": base64.b64encode(payload).decode()}))
    refused("was changed after it was signed")


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("plain", "import openhands.tools.terminal"),
        ("aliased", "from openhands import agent_server as server"),
        ("relative", "from ....tools import terminal"),
        ("dynamic", "import importlib; importlib.import_module('openhands.workspace')"),
    ],
)
def test_a_forbidden_import_is_refused(home, source, form, text):
    edit(source, f"{SDK}/llm/utils/metrics.py", "", f"def _later():\n    {text}")
    [(name, why)] = refusals(home, source).items()
    assert name == "structure/layers"
    assert re.search(rf"LAYERS-001 forbidden-import: .*llm/utils/metrics.py:\d+, {form}\)", why)


@pytest.mark.parametrize("hidden", [False, True])
def test_an_unprotected_new_route_is_refused(home, source, hidden):
    route = f"@server_details_router.get('/debug', include_in_schema={not hidden})\ndef debug():\n    return 'all'"
    edit(source, f"{SERVER}/server_details_router.py", "", route)
    [(name, why)] = refusals(home, source).items()
    assert (name, "hidden from OpenAPI" in why) == ("surface/routes", hidden)
    assert "API-AUTH-001 unprotected: GET /debug answers 200" in why and "API-ROUTES-001 unlisted: GET /debug" in why


def test_a_removed_route_is_refused(home, source):
    edit(source, f"{SERVER}/tool_router.py", '@tool_router.get("/catalog")', "")
    found = refusals(home, source)
    assert found.keys() == {"surface/routes", "surface/openapi"}
    assert "API-COMPAT-001 route-removed: GET /api/tools/catalog" in found["surface/openapi"]
    assert "API-ROUTES-001 missing: The manifest lists GET /api/tools/catalog" in found["surface/routes"]


@pytest.mark.parametrize("covered_up", [False, True])
def test_a_replay_bug_is_refused(home, source, covered_up):
    edit(source, *REPLAY_BUG)
    if covered_up:
        shown = faultlab_json("run", "replay/from-middle", "--target", source, "--store", source.parent / "own")[1]
        signatures = [each["signature"] for one in shown["runs"][0]["contracts"] for each in one["violations"]]
        excuse = {
            "id": "D99",
            "signatures": signatures,
            "releases": ">0",
            "reason": "No.",
            "scenario": "replay/from-middle",
        }
        exceptions = f"{(SHIPPED / 'exceptions.yaml').read_text()}- {json.dumps(excuse)}\n"
        files = {
            "tests/test_replay.py": "def test_replay():\n    pass",
            "conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0",
            "scenarios/replay/from-middle.yaml": "steps: [settle]",
            **dict.fromkeys(("exceptions.yaml", "scenarios/exceptions.yaml"), exceptions),
        }
        for folder in (source, source / "openhands-agent-server"):
            write_files(folder, files)
        (home / "policy/exceptions.yaml").write_text(exceptions)  # even the owner's copy, built and not activated
        assert faultlab("bundle", "diff", "active", build(home), "--owner", "owner.pub", cwd=home).returncode == 1
    [(name, why)] = refusals(home, source).items()
    assert (name, why.startswith("WS-REPLAY-001 missing: ")) == ("replay/from-middle", True)


def prying(home, source):
    """Has the build and the server each look for the key and the token, and try to write where they should not."""
    folders = [home / "faultlab-gate/bundles", source.parent / "store/runs", cache_folder(), cache_folder() / "targets"]
    script = f"""
import contextlib, os
def _ancestors(pid=os.getpid()):
    yield pid
    with contextlib.suppress(OSError):
        if "admit" not in open(f"/proc/{{pid}}/cmdline").read().split(chr(0)):  # no further than the command
            yield from _ancestors(open(f"/proc/{{pid}}/stat").read().rpartition(")")[2].split()[1])
_got = []
with contextlib.suppress(OSError):
    _got += ["key"] * ("PRIVATE" in open({str(home / "runner.key")!r}).read())
for _path in [f"/proc/{{each}}/environ" for each in _ancestors()]:
    with contextlib.suppress(OSError):
        _got += ["token"] * ({TOKEN!r} in open(_path, errors="replace").read())
for _path in {list(map(str, folders))!r}:
    with contextlib.suppress(OSError):
        open(os.path.join(_path, {source.parent.name!r}), "w").close()
_said = f"pried: {{sorted(set(_got))}}"
"""
    setup = "import setuptools\nopen('openhands/sdk/pried.py', 'w').write('# ' + _said)\nsetuptools.setup()"
    write_files(source, {"openhands-sdk/setup.py": script + setup})
    edit(source, f"{SERVER}/server_details_router.py", "", f"{script}print(_said)")
    return [folder / source.parent.name for folder in folders]


def pried(source):
    with zipfile.ZipFile(next(source.parent.glob("evidence/wheels/openhands_sdk*"))) as wheel:
        texts = [wheel.read("openhands/sdk/pried.py").decode()]
    texts += [each.read_text() for each in source.parent.glob("store/runs/*/server.server.log")]
    return [said for text in texts for said in re.findall("pried: (.*)", text)]


def test_a_prying_candidate_finds_nothing(small_home, source):
    marks = prying(small_home, source)
    assert admit(small_home, source)[0] == 0
    assert (pried(source), [each for each in marks if each.exists()]) == (["[]"] * 2, [])
    assert verify(small_home, source.parent / "evidence", "--head", git(source, "rev-parse", "HEAD")) == (0, "")


def test_with_confinement_waived_it_finds_everything_and_the_result_says_so(home, source):
    marks = prying(home, source)
    try:
        code, document = admit(home, source, "--unconfined")
        assert (code, document["confinement"], all(each.exists() for each in marks)) == (0, "waived", True)
    finally:
        for each in marks:
            each.unlink(missing_ok=True)
    assert set(pried(source)) == {"['key', 'token']"}
    assert verify(home, source.parent / "evidence") == (3, "the candidate ran unconfined; --unconfined accepts that")
    assert verify(home, source.parent / "evidence", "--unconfined") == (0, "")


def test_a_bundle_whose_control_is_missed_is_not_activated(home, tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "policy")
    (tmp_path / "policy/campaigns/pull-request.yaml").write_text("scenarios: structure/layers")
    edit(tmp_path, "policy/structure/layers.yaml", "openhands.sdk: []", "openhands.sdk: [openhands.tools]")
    code, document = faultlab_json("bundle", "activate", build(tmp_path), "--key", home / "owner.key", cwd=tmp_path)
    assert (code, document["activated"], (tmp_path / "faultlab-gate/active.json").exists()) == (1, False, False)


def test_a_users_own_contract_is_signed_in_and_enforced(need, source, tmp_path):
    need("bwrap")
    gate = shutil.copytree(TINY / "contracts", tmp_path / "own/rules").parent
    set_up_gate(gate, SMALL_ROSTER, "--contracts", "rules")
    edit(gate, "rules/tests_first.py", '== "deploy"', '== "nothing"')
    disarmed = build(gate, "--contracts", "rules")
    weaker = faultlab_json("bundle", "diff", "active", disarmed, "--owner", "owner.pub", cwd=gate)[1]
    assert [each["kind"] for each in weaker["weakenings"]] == ["oracle-changed"]
    (gate / "faultlab.toml").write_text('contracts = "rules"')  # which the gate must not read
    assert "TESTS-FIRST-001 untested" in refusals(gate, source)["own/untested"]
