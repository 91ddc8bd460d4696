import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.history.formats import parse_operations, read_operations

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


def gist(operations):
    return [(op.name, op.outcome, op.value, op.result) for op in sorted(operations, key=lambda op: op.number)]


@pytest.mark.parametrize("text", [LOG, EDN, JSONL, LOG.replace("INFO  jepsen.util - ", "")])
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n"), ("utf-16", "\r\n")])
def test_every_form_gives_the_same_operations_however_it_is_saved(tmp_path, text, encoding, ending):
    (tmp_path / "h").write_bytes(text.replace("\n", ending).encode(encoding))
    assert gist(read_operations(tmp_path / "h")) == MEANT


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
    st.sampled_from([LOG, EDN, JSONL]),
    st.integers(0, 400),
    st.integers(0, 9),
    st.text('{}[]":, \n\t#\\0ax-.e', max_size=6),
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
