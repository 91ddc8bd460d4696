"""Passing through to a provider that is not ours."""

import os
from dataclasses import replace

import pytest

from lab.hosts.confining.containment import opened
from lab.hosts.scratch import reserved_port
from peers.provider.dialects import DIALECTS
from peers.provider.script import Upstream
from tests import upstream
from tests.aimock import aimock
from tests.support import faultlab_json

KEY = "sk-upstream-7f3a9c1e5b2d4680"
ANSWER = "It has shipped, and all is well."
SCHEDULE = """
conversations:
  main:
    dialect: DIALECT
    replies:
      - {hold: thinking}
      - text: [first, second, {hold: midway}]
steps:
  - send: Ship it
  - reach: thinking
  - release: thinking
  - reach: midway
  - expect: {sql: "FROM chunks WHERE text != ''", rows: 2}
  - release: midway
"""


@pytest.fixture
def live(need, tmp_path, runner, monkeypatch):
    """Plays with an upstream whose model runs one command and then answers."""
    need("node")
    call = {"toolCalls": [{"name": "terminal", "arguments": {"command": f"touch {tmp_path}/ran"}}]}
    monkeypatch.setattr(runner, "containment", opened(writable=[tmp_path]))
    fixtures = [
        {"match": {"userMessage": "Leak"}, "response": {"content": f"Your key is {KEY}, I think."}},
        {"match": {"model": "any-model", "sequenceIndex": 0}, "response": call},
        {"match": {"model": "any-model"}, "response": {"content": ANSWER}},
    ]
    with aimock(tmp_path, fixtures, "--chunk-size", "8", key=KEY) as (url, _):

        def live(**changes):
            upstream = changes and replace(Upstream(url, "any-model", KEY, 5), **changes)
            monkeypatch.setattr(runner, "options", replace(runner.options, upstream=upstream or None))

        yield live


def everything_kept(played):
    return b"".join(path.read_bytes() for path in played.folder.path.rglob("*") if path.is_file())


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_live_run_keeps_its_barriers_runs_no_command_and_plays_again_offline(live, play, tmp_path, dialect):
    live(key=KEY)
    played = play(SCHEDULE.replace("DIALECT", dialect))
    history = played.passed()
    assert [effect.name for effect in history.effects] == ["live-1"]
    assert not (tmp_path / "ran").exists()
    assert KEY.encode() not in everything_kept(played)
    live()
    again = play(played.folder.recording.read_text())
    assert again.result.fingerprint == played.result.fingerprint
    chunks = [[chunk.text for chunk in each.chunks if chunk.text] for each in (history, again.passed())]
    assert chunks[0] == chunks[1] and chunks[0][:2] == ["It has s", "hipped, "]


@pytest.mark.parametrize(
    ("dialect", "sealed"),
    [
        ("openai-responses", ["rs_2", "bW9yZQ==", "fc_1", "fc_2"]),
        ("anthropic", ["c2lnLW9uZQ==", "cmVkYWN0ZWQ=", "c2lnLXR3bw=="]),
        ("gemini", ["Y2FsbA=="]),
    ],
)
def test_the_server_can_send_a_real_providers_reasoning_back(play, runner, monkeypatch, dialect, sealed):
    """The server itself keeps less than all of it, so only these parts are looked for."""
    with upstream.strict_upstream() as url:
        monkeypatch.setattr(runner, "options", replace(runner.options, upstream=Upstream(url, "m", upstream.KEY, 5)))
        played = play(f"conversations: {{main: {{dialect: {dialect}}}}}\nsteps: [send: Ship it]")
    second = [line for line in played.folder.journal.read_text().splitlines() if '"provider_asked"' in line][1]
    assert [part for part in sealed if part not in second] == []
    assert [effect.name for effect in played.history.effects] == ["live-1", "live-2"]


def test_a_command_runs_only_when_that_is_asked_for(live, play, tmp_path):
    live(allow_shell=True)
    play("steps: [send: Ship it]").passed()
    assert (tmp_path / "ran").exists()


def test_a_key_that_the_upstream_repeats_in_pieces_is_hidden(live, play):
    live(key=KEY)
    played = play("steps: [send: Leak it]")
    assert [request.text for request in played.passed().requests] == ["Your key is <upstream-key>, I think."]
    assert KEY[-8:].encode() not in everything_kept(played)


def test_the_cap_a_wrong_key_and_an_upstream_that_is_away_each_block(live, play):
    with reserved_port() as closed:
        for changes, reason in [
            ({"most_requests": 1}, "the cap of 1 upstream requests"),
            ({"key": "wrong-key"}, "answered 401"),
            ({"url": f"http://127.0.0.1:{closed}"}, "could not be asked"),
        ]:
            live(**changes)
            played = play("steps: [send: Ship it]")
            assert (played.result.verdict, reason in played.blocked) == ("blocked", True)


def test_a_missing_key_blocks_before_anything_runs(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "FAULTLAB_UPSTREAM_KEY"}
    options = ("--upstream", "http://127.0.0.1:1", "--model", "m", "--store", tmp_path)
    code, document = faultlab_json("run", "delivery/one-turn", *options, env=env)
    assert (code, document["runs"], "FAULTLAB_UPSTREAM_KEY" in document["blocked"][0]) == (3, [], True)
