import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.history.formats import parse_history, read_history

LOG = """\
INFO  jepsen.util - 0\t:invoke\t:write\t3
INFO  jepsen.util - 1   :invoke :cas    [3 4]
INFO  jepsen.util - 0\t:ok\t:write\t3
INFO  jepsen.util - 1\t:info\t:cas\t:timed-out
INFO  jepsen.util - 0\t:invoke\t:read\tnil
INFO  jepsen.util - 0\t:ok\t:read\t4
"""
EVENTS = [
    (0, "invoke", "write", 3),
    (1, "invoke", "cas", [3, 4]),
    (0, "ok", "write", 3),
    (1, "info", "cas", [3, 4]),
    (0, "invoke", "read", None),
    (0, "ok", "read", 4),
]
JSONL = "".join(json.dumps(dict(zip(("process", "type", "f", "value"), each, strict=True))) + "\n" for each in EVENTS)
EDN = "".join(f"{{:process {p}, :type :{t}, :f :{f}, :value {v or 'nil'}, :time 1N}}\n" for p, t, f, v in EVENTS)
MEANT = [("write", "ok", 3, None), ("cas", "unknown", (3, 4), None), ("read", "ok", None, 4)]


def parse_operations(text, origin):
    return parse_history(text, origin).operations


def gist(operations):
    return [(op.name, op.outcome, op.value, op.result) for op in sorted(operations, key=lambda op: op.number)]


ARRAY = list(map(json.loads, JSONL.splitlines()))
LAYOUTS = {
    "log": LOG,
    "history.txt": LOG.replace("INFO  jepsen.util - ", ""),
    "maps": EDN,
    "list": f"({EDN})",
    "vector on one line": "[" + EDN.replace("\n", " ") + "]",
    "pretty maps": "[" + EDN.replace(", :", ",\n  :") + "] ; the end",
    "discarded": EDN.replace(":time", "#_:x :time") + "#_ {:process 9, :type :ok, :f :read}",
    "json lines": JSONL,
    "array on one line": json.dumps(ARRAY),
    "pretty array": json.dumps(ARRAY, indent=2),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n"), ("utf-16", "\r\n")])
def test_every_form_gives_the_same_operations_however_it_is_saved(tmp_path, text, encoding, ending):
    (tmp_path / "h").write_bytes(text.replace("\n", ending).encode(encoding))
    assert gist(read_history(tmp_path / "h").operations) == MEANT


@pytest.mark.parametrize(
    "other",
    [
        "INFO  jepsen.util - :nemesis\t:info\t:start\tnil",
        'INFO  jepsen.util - :nemesis\t:info\t:start\t"Cut off {:n1 #{:n2}"',
        "INFO  jepsen.core - Worker 0 done",
        "INFO  jepsen.util - 3 nodes are up",
        "WARN  jepsen.core - Process 1 indeterminate\njava.io.IOException: timed out\n\tat a.b(C.java:1)",
        "2020-01-02 03:04:05,678{GMT}\tINFO\t[main] jepsen.core: Analysis complete\n{:valid? true,\n :n 1}",
        "Everything looks good!",
    ],
)
def test_other_lines_of_a_log_are_passed_over(other):
    lines = LOG.splitlines()
    assert gist(parse_operations("\n".join([other, *lines[:3], other, *lines[3:], other]), "h")) == MEANT


def test_newer_layouts_of_the_log_and_of_edn():
    stamped = LOG.replace("INFO  jepsen.util - ", "INFO [2020-01-02 03:04:05,678] jepsen worker 0 - jepsen.util ")
    tagged = "[" + EDN.replace("{", "#jepsen.history.Op{") + "{:process :nemesis, :type :info, :f :stop, :value #{1}}]"
    assert gist(parse_operations(stamped, "h")) == gist(parse_operations(tagged, "h")) == MEANT


@pytest.mark.parametrize("label", ["", "INFO  jepsen.util - "])
@pytest.mark.parametrize("gap", ["\t", "   "])
def test_an_error_may_span_lines_and_hides_no_operation(label, gap):
    failed = f'{label}0 :invoke :write 1\n{label}0 :info :write 1 said:\n  "no leader (\n503\n'.replace(" ", gap)
    assert gist(parse_operations(failed + LOG, "h")) == [("write", "unknown", 1, None), *MEANT]
    with pytest.raises(InputError, match=r"h:5: .*did you mean 'invoke'"):
        parse_operations(failed + "1 :invok :read nil".replace(" ", gap), "h")


def maps(*events):
    return "".join(f"{{:process 0 :type :{kind} :f :{f} :value {value}}}\n" for kind, f, value in events)


WRITE = [("invoke", "write", "[7 1]"), ("ok", "write", "[7 1]")]


@pytest.mark.parametrize(
    ("events", "key", "option"),
    [
        ([*WRITE, ("invoke", "read", "[7 nil]"), ("info", "read", ":timeout")], 7, "--keys none"),
        ([*WRITE, ("invoke", "cas", "[7 [1 2]]")], 7, "--keys none"),
        ([*WRITE, ("invoke", "read", "nil"), ("ok", "read", "[7 1]")], None, "--keys independent"),
        ([*WRITE, ("invoke", "cas", "[[7 1] [7 2]]")], None, "--keys independent"),
        ([*WRITE, ("invoke", "write", "3")], None, None),
        ([("invoke", "cas", "[1 2]")], None, None),
    ],
)
def test_pairs_are_keys_only_where_the_file_shows_it_and_the_other_reading_is_named(events, key, option):
    found = parse_history(maps(*events), "h")
    assert {op.key for op in found.operations} == {key}
    assert [option in note for note in found.notes] == ([True] if option else [])


def test_the_option_settles_what_pairs_are():
    text = maps(*WRITE, ("invoke", "read", "nil"), ("ok", "read", "[8 1]"))
    keyed, plain = (parse_history(text, "h", choice) for choice in ("independent", "none"))
    assert [(op.key, op.value, op.result) for op in keyed.operations] == [(7, 1, None), (8, None, 1)]
    assert [(op.key, op.value, op.result) for op in plain.operations] == [(None, (7, 1), None), (None, None, (8, 1))]
    assert keyed.notes == plain.notes == []
    with pytest.raises(InputError, match=r"h:1: with independent keys, a write has \[key value\]"):
        parse_history(EDN, "h", "independent")


def test_entries_that_share_a_line_are_counted():
    with pytest.raises(InputError, match=r"h: entry 7: process 9 ends"):
        parse_history(LAYOUTS["vector on one line"] + " {:process 9 :type :ok :f :read}", "h")


def test_a_failure_keeps_its_error():
    text = "0\t:invoke\t:cas\t[1 2]\n0\t:fail\t:cas\t[1 2]\n" * 2
    compared, refused = parse_operations(text.rstrip() + "\tconnection (refused", "h")
    assert (compared.result, refused.result) == (None, "connection (refused")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (LOG, "hello", "neither an operation nor"),
        (LOG, "INFO  jepsen.util - 0\t:invoke", "expected PROCESS"),
        (LOG, "INFO  jepsen.util - x\t:invoke\t:read\tnil", "expected PROCESS"),
        (LOG, "INFO  jepsen.util - 0\t:invok\t:read\tnil", "did you mean 'invoke'"),
        (LOG, "INFO  jepsen.util - 0\t:invoke\t:cas\t[1 2", "before its ']'"),
        (LOG, "INFO  jepsen.util - 9\t:ok\t:read\t1", "has not invoked"),
        (EDN, "{:process 0, :type :invoke, :f", "before its '}'"),
        (EDN, "{:process 0, :f :read}", "'type' is missing"),
        (EDN, "{:value " + "[" * 99, "nested deeper"),
        (JSONL, '{"process": 0,', "not valid JSON"),
        (JSONL, '{"type": "ok", "type": "fail"}', "a key twice"),
        (JSONL, '{"process": 0, "type": "invoke", "f": "read", "more": 1}', "true or false"),
        (JSONL, '{"value": ' + "[" * 10**5, "nested too deeply"),
    ],
    ids=lambda each: each[:30],
)
def test_a_malformed_line_is_refused_by_its_number(text, line, cause):
    with pytest.raises(InputError, match=r"^h:8: ") as caught:
        parse_operations(f"{text}\n{line}\n", "h")
    assert cause in str(caught.value)


@given(
    st.sampled_from(list(LAYOUTS.values())),
    st.integers(0, 400),
    st.integers(0, 9),
    st.text('{}[]()":;, \n\t_#\\0ax-.e', max_size=6),
)
def test_damage_gives_operations_or_an_input_error(text, at, cut, junk):
    with contextlib.suppress(InputError):
        operations = parse_operations(text[:at] + junk + text[at + cut :], "h")
        assert len({hash(op) for op in operations}) == len(operations)


@given(st.recursive(st.none() | st.integers(-(10**30), 10**30) | st.text(), lambda inner: st.lists(inner).map(tuple)))
def test_a_value_reads_the_same_from_edn_and_from_json(value):
    def edn(each):
        if isinstance(each, tuple):
            return f"[{' '.join(map(edn, each))}]"
        return "nil" if each is None else json.dumps(each)

    as_json = json.dumps({"process": 0, "type": "invoke", "f": "write", "value": value})
    for text in (as_json, f"{{:process 0 :type :invoke :f :write :value {edn(value)}}}"):
        assert parse_operations(text, "h")[0].value == value
