import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.schedule import document, steps
from lab.schedule.catalog import select, shipped
from lab.schedule.grammar import json_schema
from lab.schedule.verbs import COMMON, VERBS
from peers.provider.script import Hold, StreamFault
from tests.support import parse

BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n" for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


def test_steps_take_their_options_as_siblings():
    schedule = parse("""
conversations: {main: {replies: [{text: [a, {hold: h}, {fault: abort}]}]}, other: }
steps:
  - run
  - {send: hi, size: 1MB, conversation: other, within: 250ms, times: 2, background: b}
  - approve:
    conversation: other
  - {connect: ui, after: 7}
when: [{at: frame/ui/delta, do: [kill]}]
""")
    run, send, approve, connect = schedule.steps
    assert (run.verb, run.within_s, run.line) == ("run", 30, 4)
    assert (send.text, send.size_bytes, send.within_s, send.times, send.background) == ("hi", 10**6, 0.25, 2, "b")
    assert (approve.conversation, connect.after) == ("other", 7)
    assert schedule.conversations["main"].replies[0].text == ("a", Hold("h"), StreamFault("abort"))
    assert (schedule.when[0].at, type(schedule.when[0].do[0])) == ("frame/ui/delta#1", steps.ProcessStep)


@pytest.mark.parametrize("word", ["no", "42", "null", "1.50", "2026-01-01", "0x10", "true", "héllo 世界 🙂"])
def test_a_message_is_text_whatever_it_looks_like(word):
    assert parse(f"steps:\n  - send: {word}").steps[0].text == word


def test_free_form_values_keep_their_types():
    step = parse('steps: [{request: POST /x, body: {a: 1, b: "1", c: true, d: no, e: null, f: [1.5]}}]').steps[0]
    assert step.body == {"a": 1, "b": "1", "c": True, "d": "no", "e": None, "f": [1.5]}


def test_anchors_and_merges_work():
    schedule = parse(
        "conversations:\n  a: &a {confirm: always, strict: true}\n  b: {<<: *a, strict: false}\nsteps: [run]"
    )
    assert (schedule.conversations["b"].confirm, schedule.conversations["b"].strict) == ("always", False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "s.yaml:1: the file is empty"),
        ("# only a comment\n", "s.yaml:1: the file is empty"),
        ("about: x\nsteps: []", "s.yaml:2: the schedule has no steps"),
        ("about: x", "s.yaml:1: the schedule has no steps"),
        ("novel: 1\nformat: 2", "s.yaml:2: format 2 is newer"),
        ("steps:\n  - run\n  - aprove", "s.yaml:3: unknown verb 'aprove'; did you mean 'approve'?"),
        ("steps:\n  - {within: 1s, snd: x}", "s.yaml:2: unknown verb 'snd'; did you mean 'send'?"),
        ("steps:\n  - send: x\n    withn: 1s", "s.yaml:3: in 'send': unknown key 'withn'; did you mean 'within'?"),
        ("step: [run]", "s.yaml:1: in a schedule: unknown key 'step'; did you mean 'steps'?"),
        ("steps:\n  - send: x\n    kill:", "s.yaml:3: one step has two verbs"),
        ("steps:\n  - send", "s.yaml:2: 'send' needs a value"),
        ("steps:\n  - run: main", "s.yaml:2: 'run' takes no value"),
        (
            "conversations: {c: {replies: [{hold: going}]}}\nsteps:\n  - reach: goin",
            "s.yaml:3: unknown barrier 'goin'; did you mean 'going'?",
        ),
        ("steps:\n  - {run: , conversation: man}", "s.yaml:2: unknown conversation 'man'; did you mean 'main'?"),
        ("steps: [run]\nabout: a\nabout: b", "s.yaml:3: duplicate key 'about' (first on line 2)"),
        ("steps:\n  - {settle: , within: soon}", "s.yaml:2: bad duration 'soon'"),
        ("steps:\n  - {settle: , within: 30}", "s.yaml:2: bad duration '30'"),
        ("steps:\n  - {settle: , within: 0s}", "s.yaml:2: a duration must be above zero"),
        ("steps:\n  - wait: finishd", "did you mean 'finished'?"),
        ("steps:\n  - cut: ui", "s.yaml:2: unknown link 'ui'"),
        ("steps:\n  - join: j", "unknown background step 'j'; none is declared"),
        ("steps:\n  - send: ${secret.KEY}", "s.yaml:2: unknown secret 'KEY'"),
        ("steps:\n  - expect: {effects: {deploy: 1}}", "unknown effect 'deploy'"),
        ("steps:\n  - fork: main", "declare it with 'create: later'"),
        ("exercises: [EFFECT-ONCE-01]\nsteps: [run]", "did you mean 'EFFECT-ONCE-001'?"),
        ("steps: [run]\nwhen: [{at: provider/main/0, do: [kill]}]", "s.yaml:2: bad point"),
        ("steps: [{connect: ui}]\nwhen: [{at: frame/ui/dlta, do: [kill]}]", "did you mean 'delta'?"),
        ("conversations: {c: {files: {../x: y}}}\nsteps: [run]", "must stay inside the workspace"),
        ("conversations: {c: {llm: {base_url: x}}}\nsteps: [run]", "cannot set 'base_url'"),
        ("steps:\n  - request: GET //elsewhere/x", "a method and a path"),
        ("steps:\n  - {socket: //elsewhere/x, closes: 1000}", "expected a path"),
        ("steps:\n  - {socket: /x, hear: []}", "needs frames to 'hear'"),
        ('steps:\n  - {request: GET /x, headers: {A: "b\\r\\nC: d"}}', "a line of ASCII"),
        ("steps:\n  - {request: 'GET /${kept.ip}', keep: {id: id}}", "unknown kept value 'ip'"),
        ("steps:\n  - {expect: {status: idle}, eventually: true}", "use 'wait'"),
        ("steps:\n\t- run", "s.yaml:2: not valid YAML"),
        ("steps: [run]\n---\nsteps: [run]", "s.yaml:3: a second document"),
        ("novel: 1\nformat: 2.0", "s.yaml:2: format 2.0 is newer"),
        ("steps:\n  - KILL", "did you mean 'kill'?"),
        ('{"steps": [\n{"send": null}]}', "s.yaml:2: 'send' needs a value"),
        ('{"steps": ["run"], "conversations": {"c": {"replies": [{"text": null}]}}}', "expected text, found nothing"),
        ("steps: &s [*s]", "no finished anchor"),
        (BOMB, "more values than the limit"),
        ("a: " + "[" * 200 + "]" * 200, "nested deeper than the limit"),
        ("steps:\n" + "  - run\n" * 10_001, "s.yaml:10002: more steps than the limit"),
        ("steps: [{run: , times: 9000}, {run: , times: 9000}]", "more steps than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_line_and_cause(text, expected):
    with pytest.raises(InputError) as raised:
        parse(text)
    assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("text", "line", "cure"),
    [
        ("```yaml\nsteps: [run]\n```", 1, "Markdown fence"),
        ('{\n  // why\n  "steps": ["run"]\n}', 2, "JSON has none"),
        ("format:\xa01\nsteps: [run]", 1, "no-break space"),
        ("steps:\n\xa0\xa0- run", 2, "no-break space"),
        ("steps:\n  - send: Note: this", 2, "quote text"),
        ("steps:\n  - send: @you", 2, "quote text"),
        ("steps:\n  - {send: ${conversation}}", 2, "quote a value"),
    ],
)
def test_a_syntax_error_with_a_usual_cause_gives_the_cure(text, line, cure):
    with pytest.raises(InputError, match=f"s.yaml:{line}: not valid .*{cure}"):
        parse(text)


def test_null_in_json_is_no_value():
    kill, request = parse('{"steps": [{"kill": null}, {"request": "POST /x", "body": [null, "null"]}]}').steps
    assert (kill.server, request.body) == (None, [None, "null"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_files_work_as_editors_save_them(tmp_path, encoding):
    path = tmp_path / "s.yaml"
    path.write_bytes("steps:\r\n  - send: |\r\n      é\r\n      🙂\r\n".encode(encoding))
    assert select([str(path)], [])[0].schedule.steps[0].text == "é\n🙂\n"


def test_a_file_that_is_too_large_or_not_unicode_is_refused(tmp_path):
    path = tmp_path / "s.yaml"
    for data, cause in (
        (b"#" * (document.MAX_FILE_BYTES + 1), "larger than the limit"),
        (b"a: b\nc: \xe9", ":2: not valid UTF-8"),
    ):
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            select([str(path)], [])


@given(st.text().filter(lambda text: "${" not in text), st.booleans(), st.sampled_from([None, 2, "\t"]))
def test_any_text_survives_json_syntax(text, ascii_only, indent):
    written = json.dumps({"steps": [{"send": text}]}, ensure_ascii=ascii_only and "\ufffe" not in text, indent=indent)
    if not set(text) & set("\ufffe\uffff"):
        assert parse(written).steps[0].text == text


WORDS = st.sampled_from(
    [*VERBS, *COMMON, "steps", "when", "at", "do", "replies", "conversations", "main", "text", "calls", "hold", "1s"]
)
VALUES = st.recursive(
    WORDS | st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(
    st.text()
    | st.builds(
        json.dumps, st.fixed_dictionaries({"steps": VALUES}, optional={"when": VALUES, "conversations": VALUES})
    )
)
def test_any_input_gives_a_schedule_or_an_error_with_a_line(text):
    try:
        assert parse(text).steps
    except InputError as error:
        assert str(error).split(":")[1].isdigit()


@pytest.mark.parametrize("name", shipped())
def test_shipped_scenarios_satisfy_the_json_schema(name):
    jsonschema.validate(yaml.safe_load(shipped()[name].read_text()), json_schema())


@pytest.mark.parametrize(
    "bad", [{}, {"steps": ["aprove"]}, {"steps": [{"send": "x", "how": "reset"}]}, {"steps": [{"wait": "x"}]}]
)
def test_the_json_schema_refuses_mistakes(bad):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(bad, json_schema())
