"""Reading an agent file."""

import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.agent_file.grammar import json_schema, parse_description, read_description
from lab.agents.agent_file.placeholders import fill, fill_text
from lab.errors import InputError
from tests.agent_file.apps import FILES
from tests.support import ROOT

STARTER = ROOT / "lab/cli/project/starter/agent.yaml"
RUN = 'send: {run: [agent, "${text}"]}\n'
SERVER = 'start: serve ${port}\nsend: {post: /chat, json: "${text}"}\n'
JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3))


@pytest.mark.parametrize("path", [*FILES.values(), STARTER], ids=lambda path: path.stem)
def test_an_example_parses_and_fits_the_schema(path):
    assert "send" in read_description(path).operations
    jsonschema.validate(yaml.safe_load(path.read_text()), json_schema())


def test_each_line_that_the_starter_suggests_is_valid():
    own = yaml.safe_load(STARTER.read_text())
    hints = [yaml.safe_load(line) for line in re.findall(r"^# (\w+: [\[{\"].*)$", STARTER.read_text(), re.MULTILINE)]
    assert len(hints) > 10
    for hint in hints:
        jsonschema.validate(own | hint, json_schema())
    everything = own | {key: value for hint in hints for key, value in hint.items() if key != "send"}
    assert len(parse_description(json.dumps(everything), "a").operations) == 7


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("tool: refund", "a:1: an agent file needs 'send'"),
        ("steps: [settle]", "this is a schedule"),
        (RUN + "aprove: {run: [x]}", "a:2: in an agent file: unknown key 'aprove'; did you mean 'approve'"),
        (RUN + "format: 9", "newer"),
        ("send: {run: [agent]}", "must pass the message on"),
        ('send: {post: /chat, json: "${text}"}', "needs `start`"),
        ('send: {run: [a, "${text}"], post: /b}', "exactly one of"),
        ('send: {run: [a, "${text}"], json: 1}', "'json' does not go with 'run'"),
        ('send: {call: "a.py", args: ["${text}"]}', "module:function"),
        (RUN + 'history: {call: "a:b"}', "all must be"),
        (SERVER + "history: {run: [a]}", "each operation is a request"),
        (SERVER.replace(" ${port}", ""), "tell the server its port"),
        (SERVER.replace("serve", "cd app && serve"), "no shell runs the command"),
        (SERVER.replace("serve", "A=1 serve"), "put A under `env`"),
        (SERVER + "env:\n  FILE: ${conversation}", "a:4: in `env`: unknown placeholder 'conversation'"),
        (SERVER + 'approve: {post: "/a/${id}"}\nwaiting: w', "unknown placeholder 'id'"),
        (SERVER + "approve: {post: /a}", "`approve` needs `waiting`"),
        (SERVER + "create: {post: /a, keep: {port: id}}", "the lab's"),
        (SERVER + 'create: {post: /a, keep: {id: "a..b"}}', "not a valid JMESPath"),
        (RUN + 'failed: "("', "not a valid regular expression"),
        (RUN + 'failed: "x*"', "matches an empty answer"),
        (RUN + "tool: a\nservice: {host: https://a.example/v1}", "a host alone"),
        (RUN + "service: {host: a.example}", "needs `tool`"),
        (RUN + "allow: [5432]", "HOST:PORT"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        parse_description(text, "a")


@given(st.sampled_from(sorted(FILES.values())), st.integers(0, 999), st.integers(0, 20), st.text("${}[]:,'\"\n -a(*\\"))
def test_a_damaged_file_parses_or_is_refused(path, place, length, inserted):
    text = path.read_text()
    place %= len(text)
    try:
        assert parse_description(text[:place] + inserted + text[place + length :], "a").operations["send"]
    except InputError as error:
        assert re.match(r"a:\d+: \S", str(error))


@given(JSON | st.just("${text} ${n} $${n}"))
def test_a_value_is_put_in_as_it_is(value):
    values = {"text": value, "n": 7}
    assert fill({"a": ["${text}", "${n}"]}, values) == {"a": [value, 7]}
    as_text = value if isinstance(value, str) else json.dumps(value)
    assert fill_text("<${text}> $${n}", values) == f"<{as_text}> ${{n}}"
