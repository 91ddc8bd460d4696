"""No secret of an incident is in what its import writes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands.skeletons import skeleton
from lab.agents.openhands.wire import read_event
from lab.postmortem.redact import Redactor
from lab.postmortem.withholding import Labels, frames_of
from tests.postmortem.incidents import crashed
from tests.support import faultlab

SECRET = "zq7"  # every part of every secret has it
FORMS = [
    "PASSWORD=p@zq7word",
    "PASSWORD='ab&zq7'",
    "PASSWORD='$zq7'",
    "password:  zq7zq7",
    'password: "zq7 horse zq7 staple"',
    'password = "zq7\\"zq7 zq7"',
    "redis://:zq7@cache:6379",
    "postgres://me:zq7@zq7@db/app",
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,zq7\n\nzq7\n"
    "-----END RSA PRIVATE KEY-----",
    "SECRET_KEY_BASE=zq7",
    "STRIPE_KEY=zq7",
    "DB_PASS=zq7",
    '{"dbPassword": "zq7 zq7"}',
    "Authorization: token zq7",
    "Cookie: a=zq7; b=zq7",
    "curl -u me:zq7 https://host",
    "curl -s --user 'me:zq7 zq7' https://host",
    "git clone https://zq7@host/repo",
    "<password>zq7 zq7</password>",
]


def written(tmp_path, texts, *options):
    """All that an import and its report leave or print, when the texts are in every place of an incident."""
    log = crashed(texts[0], texts[0])
    for text in texts:
        log.say("user", text).turn(text, text)
        arguments = {"arguments": json.dumps({"file_text": text})}
        log.add("ActionEvent", tool_name="file_editor", tool_call_id=f"c{len(log.events)}", tool_call=arguments)
        log.add("ConversationErrorEvent", code="ValueError", detail=text)
        log.add("EventOfALaterRelease", extra={"deep": [text]})
    lines = [
        "Traceback (most recent call last):",
        '  File "/srv/app.py", line 3, in main',
        *texts,
        f"OSError: {texts[0]}",
    ]
    (tmp_path / "server.log").write_text("\n".join(lines))
    (out := tmp_path / "out").mkdir()
    given = (log.save(tmp_path / "c"), "--log", tmp_path / "server.log", "--junit", "j.xml")
    done = faultlab("import", *given, *options, cwd=out)
    assert done.returncode == 1 and faultlab("report", "--out", "site", cwd=out).returncode == 0
    return done.stdout + "".join(path.read_text() for path in out.rglob("*") if path.is_file())


def test_by_default_no_text_is_kept(tmp_path):
    said = written(tmp_path, [*FORMS, "zq7, which has no name and no shape"])
    assert SECRET not in said
    assert "app.py:3 in main\nOSError" in said and "restart occurred" in said


def test_text_that_is_kept_loses_each_known_form(tmp_path):
    said = written(tmp_path, FORMS, "--keep-text")
    assert SECRET not in said and "git clone https://<redacted>@host/repo" in said


@pytest.mark.parametrize(
    "text", ["3 passed: all good", "max_tokens=5 and key: value", "https://host/a@b", "author: me"]
)
def test_ordinary_words_are_left_alone(text):
    assert Redactor([]).text(text) == text


def test_a_boxed_traceback_keeps_its_frames_too():
    log = "╭─ Traceback (most recent call last) ─╮\n│ /srv/app.py:3 in main     │\n"
    log += "│ ❱ 3 login('zq7') │\n╰─╯\nKeyError: 'zq7'"
    assert frames_of(log).split("\n")[1:3] == ["  app.py:3 in main", "KeyError"]


WORDS = st.sampled_from(["zq7", "restart occurred", "cancelled", "by interrupt", "API key", "Error calling MCP tool"])
TEXT = st.lists(WORDS, max_size=3).map(lambda words: " ".join([*words, "zq7 !"]))
KINDS = ["Action", "Observation", "AgentError", "ConversationError", "Message", "ConversationStateUpdate", "Other"]


@given(st.sampled_from(KINDS), TEXT, st.booleans(), st.sampled_from(["user", "agent", "environment"]))
def test_an_event_reads_the_same_without_its_text(kind, text, flag, source):
    content = {"content": [{"text": text}], "is_error": flag, "exit_code": 2, text: 7}
    raw = {"id": "e", "kind": f"{kind}Event", "source": source, "action": content if flag else None, text: text}
    raw |= dict.fromkeys(("error", "detail", "value", "thought", "tool_name"), text)
    raw |= {"observation": content, "llm_message": content, "key": "execution_status" if flag else "agent"}
    kept = skeleton(raw, Labels())
    before, after = ((e.kind, e.note, e.cause, e.unreachable) for e in map(read_event, (raw, kept)))
    assert before == after and SECRET not in json.dumps(kept)
