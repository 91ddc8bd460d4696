import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.optional import incidents as files
from lab.errors import InputError
from lab.history.store import Store
from lab.postmortem.redact import Redactor
from lab.runner.judging import load, stored_result
from tests.postmortem.incidents import Log, crashed, healthy
from tests.support import faultlab, faultlab_json, write_files
from witnesses.records import StorageRead


def zipped(folder, file, top):
    with zipfile.ZipFile(file, "w") as archive:
        for path in folder.rglob("*.json"):
            archive.writestr(f"{top}{path.relative_to(folder)}", path.read_bytes())
    return file


def forms(log, folder):
    events = log.events
    pages = [{"items": events[:4], "next_page_id": events[4]["id"]}, {"items": events[4:], "next_page_id": None}]
    texts = {
        "array.json": json.dumps(events, indent=2),
        "newest-first.json": json.dumps(events[::-1]),
        "page.json": json.dumps({"items": events}),
        "pages.json": json.dumps(pages),
        "pages-in-a-row.json": "".join(json.dumps(each, indent=1) for each in pages),
        "lines.jsonl": "\r\n\r\n".join(map(json.dumps, events)),
        "saved/page-10.json": json.dumps(pages[1]),
        "saved/page-9.json": json.dumps(pages[0]),
    }
    (folder / "saved").mkdir()
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode("utf-16" if "array" in name else "utf-8-sig"))
    plain = log.save(folder / "plain")
    yield from ([folder / name] for name in (*list(texts)[:6], "saved", "plain", "plain/events"))
    yield list((folder / "saved").iterdir())
    yield [log.save(folder / "windows", "utf-16", "\r\n")]
    for number, top in enumerate(("", "extra/abc/", "../../escape/")):
        yield [zipped(plain, folder / f"{number}.zip", top)]


def test_every_form_gives_the_same_run_and_nothing_is_written_elsewhere(imported, tmp_path):
    (given := tmp_path / "a/b/given").mkdir(parents=True)
    paths = list(forms(crashed(), given))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    runs = [imported(*each) for each in paths]
    assert {(run.result.fingerprint, run.blocked, *run.signatures) for [run] in runs} == {
        (runs[0][0].result.fingerprint, "", "ACTION-RESULT-001/result-misparented/after=kill,approved=no")
    }
    assert before == {p: p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and "store" not in p.parts}


def test_a_folder_of_many_gives_a_run_for_each_and_says_what_was_not_judged(tmp_path):
    log = healthy()
    log.add("EventOfALaterRelease")
    log.save(tmp_path / "all/good"), crashed().save(tmp_path / "all/bad")
    code, document = faultlab_json("import", tmp_path / "all", "--store", tmp_path / "store")
    assert (code, {run["scenario"]: run["verdict"] for run in document["runs"]}) == (
        1,
        {"import/bad": "fail", "import/good": "pass"},
    )
    assert "EFFECT-ONCE-001" in document["runs"][0]["unjudged"]
    query = "SELECT native_kind FROM events WHERE kind = 'other'"
    assert faultlab_json("sql", query, "--store", tmp_path / "store")[1] == [{"native_kind": "EventOfALaterRelease"}]
    assert faultlab_json("check", document["runs"][0]["dir"])[1]["runs"] == document["runs"][:1]


@pytest.mark.parametrize(("damage", "said"), [(b"", "is empty"), (b'{"id": "e', "is torn"), (None, "is missing")])
def test_a_damaged_file_is_named_and_raises_no_false_alarm(imported, tmp_path, damage, said):
    [action] = healthy().save(tmp_path / "c").glob("events/event-00003-*")
    action.unlink() if damage is None else action.write_bytes(damage)
    [run] = imported(tmp_path / "c")
    assert (run.result.verdict, run.signatures) == ("blocked", set())
    assert "event-00003" in run.blocked and said in run.blocked
    assert len(run.history.events) == len(healthy().events) - 1


def test_an_archive_that_would_expand_past_the_limit_is_refused(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 500)
    with pytest.raises(InputError, match="more than the limit"):
        imported(zipped(healthy().save(tmp_path / "c"), tmp_path / "c.zip", ""))


@pytest.mark.parametrize(("name", "content"), [("x.json", "{}"), ("x.json", ""), ("x.zip", "PK"), ("x.txt", "hello")])
def test_what_holds_no_conversation_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    done = faultlab("import", name, cwd=tmp_path)
    assert (done.returncode, name in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_keys_and_tokens_are_in_nothing_that_is_written(imported, tmp_path):
    secrets = ["sk-abcdefghij0123456789", "ghp_" + "a1" * 18, "hunter2hunter2", "plain words of mine", "p4ssw0rd!"]
    command = (
        f"curl -H 'Authorization: Bearer {secrets[1]}' https://me:{secrets[4]}@host; export DB_PASSWORD={secrets[2]}"
    )
    folder = crashed(command, f"Use {secrets[0]} and {secrets[3]}").save(tmp_path / "c")
    (folder / "base_state.json").write_text(
        json.dumps({"secret_registry": {"secret_sources": {"X": {"value": secrets[3]}}}})
    )
    [run] = imported(folder, log=f"Traceback (most recent call last):\nValueError: {secrets[0]}", keep_text=True)
    written = "".join(path.read_text() for path in run.folder.path.iterdir())
    assert [each for each in secrets if each in written] == []
    assert "ValueError: <redacted>" in run.folder.postmortem.read_text()


@given(st.text("abc -_./:0123456789", max_size=60))
def test_ordinary_text_is_left_alone(text):
    assert Redactor([]).text(text) == text


@pytest.mark.slow
def test_its_schedule_replays_the_crash_and_runs_no_command_of_the_incidents(imported, play, tmp_path):
    [run] = imported(
        crashed(f"touch {tmp_path}/ran", "Say ${effect.x} and ${secret.Y}").save(tmp_path / "c"), keep_text=True
    )
    assert "touch" not in run.folder.schedule.read_text()
    history = play(run.folder.schedule.read_text()).passed()
    assert ([each.kind for each in history.faults], len(history.effects)) == (["kill"], 1)
    assert not (tmp_path / "ran").exists()


ROUND_TRIPS = [
    "confirm/approve-and-reject",
    "interrupt/running-tool",
    "interrupt/mid-stream",
    "crash/mid-stream",
    "crash/approved-action",
    "crash/between-calls",
    "delivery/while-thinking",
]


@pytest.mark.parametrize("name", ROUND_TRIPS)
@pytest.mark.slow
def test_the_schedule_of_a_real_conversation_leads_to_the_same_kinds_of_event(imported, play, tmp_path, name):
    played = play(name)
    last_page = load(played.folder)[0].entries[played.history.reads_of("main", "rest")[-1].end_seq - 1]
    (tmp_path / "page.json").write_text(last_page.record.body)
    [run] = imported(tmp_path / "page.json")
    again = play(run.folder.schedule.read_text())
    kinds = [
        [e.kind for e in each.history.log("main") if e.kind not in ("state", "status")] for each in (played, again)
    ]
    assert (kinds[1], again.blocked) == (kinds[0], "")
    assert run.result.defects <= played.result.defects
    assert (run.result.verdict, run.result.fails(strict=False)) == (played.result.verdict, False)


@pytest.mark.parametrize(
    ("scenario", "defect"),
    [
        ("crash/approved-action", "D2"),
        ("crash/approved-and-forgotten", "D2b"),
        ("confirm/message-says-no", "D12"),
        ("crash/between-calls", "D15"),
        ("confirm/reject-while-running", "D19"),
        ("crash/message-while-thinking", "D20"),
        ("crash/after-observation", "D25"),
        ("crash/unconfirmed-action", None),
        ("crash/before-observation", None),
        ("crash/mid-stream", None),
        ("interrupt/between-calls", None),
    ],
)
def test_the_folder_that_a_defect_left_fails_and_that_of_a_healthy_recovery_passes(
    imported, released, tmp_path, scenario, defect
):
    [folder] = [each for each in Store(released / "store").runs() if is_plain_run_of(stored_result(each), scenario)]
    reads = [each.record for each in load(folder)[0].entries if isinstance(each.record, StorageRead)]
    texts = {name: text for read in reads for name, text in read.changed.items()}
    [run] = imported(write_files(tmp_path / "c", {name: texts[name] for name in reads[-1].files}))
    assert (run.result.verdict, run.result.fails(strict=False)) == ("fail" if defect else "pass", False)
    assert defect is None or defect in run.result.defects
    [with_text] = imported(tmp_path / "c", keep_text=True)
    assert (run.signatures, run.result.unjudged) == (with_text.signatures, with_text.result.unjudged)
    assert read_as(run) == read_as(with_text)


def read_as(run):
    return [(e.id, e.kind, e.parent, e.call_id, e.note, e.cause, e.turn, e.exit_code) for e in run.history.events]


def is_plain_run_of(result, scenario):
    return (result.scenario, result.control) == (scenario, None)


def stagnation(imported, folder, turns):
    log = Log().say("user", "Go")
    for command, output in turns:
        log.turn(command, output)
    [run] = imported(log.save(folder))
    [with_text] = imported(folder, keep_text=True)
    assert run.result.verdict == "pass"
    assert [each.certificate for each in run.violations] == [each.certificate for each in with_text.violations]
    return run


@pytest.mark.parametrize(
    ("turn", "stagnant"),
    [
        (lambda n: ("pytest tests/test_login.py", "1 failed"), True),
        (lambda n: (f"pytest tests/test_login.py -x  # try {n}", f"1 failed in 0.{n}3s at 10:00:{n:02}"), True),
        (lambda n: (f"cat docs/release-notes-v{n}.txt", f"cat: docs/release-notes-v{n}.txt: No such file"), True),
        (lambda n: ("curl localhost/status", f"{'The job is running. ' * 20}{n}% done"), False),
        (lambda n: (f"curl 'localhost/items?page={n}'", f"items {n * 10} to {n * 10 + 9}"), False),
        (lambda n: (f"touch {['red', 'olive', 'cyan', 'mauve'][n % 4]}{n * 7919}", ""), False),
    ],
)
def test_near_repeats_are_stagnant_and_honest_repetition_is_not(imported, tmp_path, turn, stagnant):
    run = stagnation(imported, tmp_path / "c", map(turn, range(14)))
    assert [each.code for each in run.violations] == ["stagnant"] * stagnant


def test_check_recomputes_a_certificate_and_notices_a_forged_one(imported, tmp_path):
    run = stagnation(imported, tmp_path / "c", [("ls", "a")] * 9)
    certificate = run.violations[0].certificate
    assert max(certificate["scores"]) < certificate["threshold"]
    assert faultlab("check", run.folder.path).returncode == 0
    run.folder.result.write_text(run.folder.result.read_text().replace('"threshold": 0.3', '"threshold": 0.9'))
    code, document = faultlab_json("check", run.folder.path)
    assert (code, "certificate" in document["runs"][0]["blocked"][0]) == (3, True)


def test_diff_ignores_ids_and_names_the_first_difference(imported, tmp_path):
    renamed = healthy()
    renamed.events = json.loads(json.dumps(renamed.events).replace('"e00', '"f00').replace('"call', '"other'))
    logs = (healthy(), renamed, crashed())
    first, same, other = (imported(log.save(tmp_path / str(n)))[0].folder.path for n, log in enumerate(logs))
    assert faultlab_json("diff", first, same)[1]["same"]
    assert "tool_error, under the user_message" in faultlab("diff", first, other).stdout
