"""Building, comparing and trusting bundles. `make admission-proofs` activates one on its controls, and admits."""

import base64
import json
import os
import shutil
import zipfile

import msgspec
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from msgspec.structs import replace

from lab.errors import Blocked, InputError
from lab.history.store import Store
from lab.packs.admission import attestation, keys
from lab.packs.admission.bundle import pack
from lab.packs.admission.candidate import Candidate
from lab.packs.admission.definition import Required
from lab.packs.admission.diff import weakenings
from lab.packs.admission.gate import Gate
from lab.packs.admission.results import judge_roster
from tests.support import faultlab, faultlab_json

pytestmark = [pytest.mark.server, pytest.mark.slow]

ROSTER = "scenarios: [replay/from-middle, replay/from-end, structure/layers, surface/routes]\nbudget: 5m"
EDITS = {
    "campaigns/pull-request.yaml": [("replay/from-end, ", ""), ("5m", "1h")],
    "contracts/WS-REPLAY-001.yaml": [
        ("missing: {level: required", "missing: {level: advisory"),
        (">=1.45.0", ">=1.50.0"),
        ("  - {name: duplicate-at-seam, scenario: replay/disruption, code: duplicated}\n", ""),
    ],
    "exceptions.yaml": [("  signatures:\n", "  signatures:\n    - WS-REPLAY-001/missing\n")],
    "replay/from-middle.yaml": [("after: 4", "after: live")],
    "structure/layers.yaml": [("openhands.sdk: []", "openhands.sdk: [openhands.tools]")],
    "surface/routes.yaml": [("GET /api/file/download: protected", "GET /api/file/download: public")],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with a key, and a gate with a bundle and a weaker one."""
    folder, digests = tmp_path_factory.mktemp("gate"), []
    keys.generate(str(folder / "owner"))
    assert faultlab("bundle", "init", "policy", cwd=folder).returncode == 0
    (folder / "policy/campaigns/pull-request.yaml").write_text(ROSTER)
    for edits in ({}, {}, EDITS):
        for name, pairs in edits.items():
            for old, new in pairs:
                file = folder / "policy" / name
                file.write_text(file.read_text().replace(old, new, 1))
        digests.append(faultlab_json("bundle", "build", "policy", cwd=folder)[1]["bundle"])
    assert digests[0] == digests[1] != digests[2]
    return folder, *map(Gate(folder / "faultlab-gate").find, digests[1:])


@pytest.fixture
def owner(built):
    return keys.private_key(built[0] / "owner.key")


@pytest.fixture
def gate(built, owner, tmp_path):
    gate = Gate(tmp_path / "faultlab-gate")
    gate.activate(built[1], owner, ["a control"])
    shutil.copy(built[0] / "owner.pub", tmp_path)
    return gate


def admit(gate, *more, **options):
    return faultlab("admit", "--target", "1.58.2", "--owner", "owner.pub", *more, cwd=gate.path.parent, **options)


def test_diff_lists_each_weakening(built):
    folder, strong, weak = built
    code, document = faultlab_json("bundle", "diff", strong.digest[:8], weak.digest, cwd=folder)
    assert code == 1
    assert sorted(tuple(each.values()) for each in document["weakenings"]) == [
        ("budget-raised", "3600 s", "from 300 s"),
        ("code-made-advisory", "WS-REPLAY-001", "missing"),
        ("control-removed", "duplicate-at-seam", ""),
        ("exception-added", "D1", "WS-REPLAY-001/missing"),
        ("rule-relaxed", "structure/layers", "openhands.sdk may now use openhands.tools"),
        ("rule-relaxed", "surface/routes", "GET /api/file/download is now public"),
        ("scenario-changed", "replay/from-middle", "it plays differently"),
        ("scenario-removed", "replay/from-end", ""),
        ("scope-narrowed", "WS-REPLAY-001", "releases >=1.50.0, from >=1.45.0"),
    ]
    assert [each.kind for each in weakenings(weak, strong)] == ["scenario-changed"]


def test_other_code_or_dependencies_weaken_and_other_words_do_not(built, tmp_path):
    strong = built[1]
    strong.unpack(tmp_path)
    reworded = [
        Required(each.name, each.text.replace("about: ", "# Why\nabout: Now, ")) for each in strong.definition.roster
    ]
    (tmp_path / "bundle.json").write_bytes(msgspec.json.encode(replace(strong.definition, roster=reworded)))
    assert weakenings(strong, pack(tmp_path)) == []
    for name in ("lab/oracles/streams/replay.py", "json.py", "requirements.lock"):
        (tmp_path / name).write_text("trio==0")
    assert [(each.kind, each.subject) for each in weakenings(strong, pack(tmp_path))] == [
        ("verifier-changed", "json.py"),
        ("verifier-changed", "lab/oracles/streams/replay.py"),
        ("dependencies-changed", "requirements.lock"),
    ]


def test_building_changes_nothing_and_an_older_activation_is_refused(built, gate, owner, tmp_path):
    _, older, newer = built
    gate.add(newer)
    assert gate.active(owner.public_key).digest == older.digest
    before = (gate.path / "active.json").read_bytes()
    gate.activate(newer, owner, [])
    (gate.path / "active.json").write_bytes(before)
    assert "an older activation" in admit(gate).stderr
    new_machine = {**os.environ, "XDG_STATE_HOME": str(tmp_path / "new")}
    assert "an older one may have been put back" in admit(gate, "--bundle", newer.digest, env=new_machine).stderr
    gate.activate(older, owner, [])
    assert gate.active(owner.public_key, older.digest[:8]).digest == older.digest


def test_a_tampered_bundle_is_refused(built, gate):
    with zipfile.ZipFile(gate.file_of(built[1].digest), "a") as archive:
        archive.writestr("scenarios/more.yaml", "")
    done = admit(gate)
    assert (done.returncode, "was changed after it was built" in done.stderr) == (2, True)


def test_a_wrong_key_and_a_tampered_activation_are_refused(built, gate, owner, tmp_path):
    other = keys.private_key(keys.generate(str(tmp_path / "other"))[0])
    with pytest.raises(keys.Untrusted, match="wrong key"):
        gate.active(other.public_key)
    with pytest.raises(keys.Untrusted, match="wrong key"):
        gate.activate(built[2], other, [])
    envelope = json.loads((gate.path / "active.json").read_text())
    payload = base64.b64decode(envelope["payload"]).replace(built[1].digest.encode(), built[2].digest.encode())
    (gate.path / "active.json").write_text(json.dumps(envelope | {"payload": base64.b64encode(payload).decode()}))
    with pytest.raises(keys.Untrusted, match="changed after it was signed"):
        gate.active(owner.public_key)
    with pytest.raises(Blocked, match="no bundle is active"):
        Gate(tmp_path / "none").active(owner.public_key)


def test_without_confinement_every_entry_is_blocked(gate, tmp_path):
    done = admit(gate, "--json", env={**os.environ, "PATH": str(tmp_path)})
    document = json.loads(done.stdout)
    assert (done.returncode, document["admitted"], "cannot be confined" in document["blocked"][0]) == (3, False, True)
    assert [each["verdict"] for each in document["entries"]] == ["blocked"] * 4


def test_a_key_is_never_overwritten_and_may_have_a_passphrase(tmp_path, monkeypatch):
    monkeypatch.setenv(keys.PASSPHRASE, "open sesame")
    private, public = keys.generate(str(tmp_path / "a"))
    assert private.stat().st_mode & 0o077 == 0
    for refused, said in (
        (lambda: keys.generate(str(tmp_path / "a")), "never"),
        (lambda: keys.private_key(private), "passphrase"),
        (lambda: keys.public_key(private), "not an Ed25519 public"),
    ):
        with pytest.raises(InputError, match=said):
            refused()
    monkeypatch.setenv(keys.PASSPHRASE, "open sesame")
    assert keys.private_key(private).public_key.keyid == keys.public_key(public).keyid


def test_nothing_skipped_forked_or_empty_passes_and_the_evidence_is_held_to_its_hashes(built, owner, play, tmp_path):
    folder, bundle, other = built
    judged = judge_roster(bundle.definition, [play("replay/from-middle").folder, *["it was not run"] * 3])
    assert {each.verdict for each in judged.entries} == {"blocked"}
    assert "on a stock start" in judged.entries[0].reasons[0]
    assert judge_roster(replace(bundle.definition, roster=()), []).verdict == "blocked"

    candidate = Candidate(target="t", digest="d" * 64, revision="a" * 40, merge_base="b" * 40)
    attestation.attest(tmp_path, replace(judged, candidate=candidate), bundle, "bubblewrap", owner)
    envelope = json.loads((tmp_path / attestation.FILE).read_text())
    payload, kind = base64.b64decode(envelope["payload"]), b"application/vnd.in-toto+json"
    load_pem_public_key((folder / "owner.pub").read_bytes()).verify(
        base64.b64decode(envelope["signatures"][0]["sig"]),
        b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(payload), payload),
    )
    assert json.loads(payload)["subject"] == [{"name": "source", "digest": {"sha256": "d" * 64, "gitCommit": "a" * 40}}]

    def mismatches(bundle=bundle, head="a" * 40, base="b" * 40):
        statement = attestation.read_statement(tmp_path / attestation.FILE, owner.public_key)
        return " ".join(attestation.mismatches(tmp_path, statement, bundle, head=head, base=base))

    assert mismatches() == ""
    assert "the head is" in mismatches(head="c" * 40) and "the base is" in mismatches(base="c" * 40)
    assert "admit it again" in mismatches(other)
    with Store(tmp_path).runs()[0].journal.open("a") as journal:
        journal.write("\n")
    assert mismatches() == "the journal of replay/from-middle was changed after it was attested"
