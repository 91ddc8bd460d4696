"""What the OpenHands app and its evaluation harness hand out."""

import json
import tarfile
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.postmortem.incidents import Log, crashed, healthy
from tests.support import faultlab, faultlab_json, write_files

V0 = [{"id": 0, "source": "user", "action": "message", "args": {"content": "hi"}}, {"id": 1, "observation": "run"}]


def app_export(events, file, skip=()):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("meta.json", json.dumps({"id": "abc", "title": "A title"}))
        for number, event in enumerate(events):
            if number not in skip:
                archive.writestr(f"event_{number:06}_{event['id']}.json", json.dumps(event, indent=2))
    return file


def result(name, events, **more):
    return json.dumps({"instance_id": name, "test_result": {}, "history": events, "error": None} | more) + "\n"


def test_every_export_gives_the_run_that_the_servers_own_folder_gives(imported, tmp_path):
    log = crashed()
    folder = log.save(tmp_path / "own")
    snapshot = {"id": "s", "kind": "ConversationStateUpdateEvent", "key": "full_state", "value": {}}
    as_sent = [snapshot, *log.events]
    (tmp_path / "output.jsonl").write_text(result("x", as_sent))
    with tarfile.open(tmp_path / "x.tar.gz", "w:gz") as archive:
        archive.add(folder, "workspace/conversations/abc")
    forms = [folder, app_export(as_sent, tmp_path / "app.zip"), tmp_path / "output.jsonl", tmp_path / "x.tar.gz"]
    runs = [run for form in forms for run in imported(form)]
    assert [[each.id for each in run.history.log("main")] for run in runs] == [[each["id"] for each in log.events]] * 4
    [(blocked, signature)] = {(run.blocked, *run.signatures) for run in runs}
    assert not blocked and "result-misparented" in signature


def test_the_apps_export_shows_a_doubled_result(imported, tmp_path):
    log = Log().say("user", "Go").turn("ls", "a")
    events = [{**each, "parent_id": None} for each in (*log.events, {**log.events[-1], "id": "again"})]
    [run] = imported(app_export(events, tmp_path / "app.zip"))
    assert [each.split("/")[1] for each in run.signatures] == ["result-doubled"]


def test_a_message_that_was_made_before_it_was_stored_is_no_violation(imported, tmp_path):
    *start, action, observation, message, status = Log().say("user", "Go").turn("ls", "a").say("user", "More").events
    [run] = imported(app_export([*start, message, action, observation, status], tmp_path / "app.zip"))
    assert run.result.verdict == "pass"


def test_what_a_copy_lacks_is_not_held_against_the_server(imported, tmp_path):
    events = healthy().events
    [gap] = imported(app_export(events, tmp_path / "gap.zip", skip=[4]))
    [never_sent] = imported(app_export(events[:4] + events[5:], tmp_path / "lost.zip"))
    assert not gap.signatures and "event_000004_*.json is missing" in gap.blocked
    assert not never_sent.signatures and "this copy lacks event e000004" in never_sent.blocked


def test_an_evaluation_gives_a_run_for_each_line(tmp_path):
    key = "a-key-with-no-shape"
    good = result("good", healthy().say("user", key).events, metadata={"llm": {"api_key": key}})
    lines = [good, result("bad", crashed().events, attempt=2), good[:99] + "\n", result("died", [], error="No sandbox")]
    files = {"output.jsonl": "".join(lines), "output.critic_attempt_1.jsonl": good, "metadata.json": "{}"}
    write_files(tmp_path / "eval", files)
    code, document = faultlab_json("import", tmp_path / "eval", "--keep-text", "--store", tmp_path / "store")
    assert code == 1
    assert [(run["scenario"], run["verdict"]) for run in document["runs"]] == [
        ("import/good", "pass"),
        ("import/bad-attempt-2", "fail"),
        ("import/output-line-3", "blocked"),
        ("import/died", "blocked"),
    ]
    assert "has no history: No sandbox" in str(document["runs"][3])
    assert not [
        each for each in (tmp_path / "store").rglob("*") if each.is_file() and key.encode() in each.read_bytes()
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"trajectory.json": json.dumps(V0)},
        {"trajectory.json": json.dumps({"trajectory": V0})},
        {"output.jsonl": result("x", V0)},
        {"output.jsonl": result("x", [V0])},
        {"a.json": "{}", "events/0.json": json.dumps(V0[0])},
    ],
)
def test_the_old_format_is_named(tmp_path, files):
    write_files(tmp_path / "old", files)
    done = faultlab("import", "old", cwd=tmp_path)
    assert done.returncode == 2
    assert "old V0 format" in done.stderr and "torn" not in done.stderr


@pytest.mark.parametrize("digits", [30, 5000])
def test_an_event_with_a_huge_number_is_named(imported, tmp_path, digits):
    first, second, *_ = healthy().events
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("events/event-00000-a.json", json.dumps(first))
        archive.writestr(f"events/event-{'9' * digits}-b.json", json.dumps(second))
    [run] = imported(tmp_path / "a.zip")
    assert "is numbered past the limit of 1,000,000 events" in run.blocked


ANY = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "\ud800", "\0", "e000003", "running"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "content", "command"]), inner),
    max_leaves=4,
) | st.sampled_from(["0001-01-01T00:00+23:00", "9999-12-31", "ActionEvent", "UserRejectObservation", "PauseEvent"])
FIELDS = sorted(
    {name for event in crashed().turn("ls", "a").events for name in event} | {"tool_call", "thought", "code"}
)


@given(st.lists(st.tuples(st.integers(0, 11), st.sampled_from(FIELDS), ANY), min_size=1, max_size=6))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
def test_any_value_in_any_field_still_gives_a_run(imported, tmp_path, changes):
    events = crashed().turn("ls", "a").events
    for position, name, value in changes:
        events[position][name] = value
    (tmp_path / "output.jsonl").write_text(result("x", events))
    for keep_text in (False, True):
        [run] = imported(tmp_path / "output.jsonl", keep_text=keep_text)
        assert run.result.scenario == "import/x" and run.folder.postmortem.exists()
