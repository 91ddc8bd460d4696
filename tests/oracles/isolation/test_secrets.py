import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.isolation import secrets
from lab.translate.leaks import spellings
from tests.support import Story, codes


def sighted(surface="disk", encoding="plain", *, tool_ran=True, **secret):
    story = Story()
    story.add(facts.Secret, name="TOKEN", used_seq=3, **secret)
    story.socket(transport="session", resumes_by="cursor")
    story.socket(transport="legacy", resumes_by="ids")
    if tool_ran:
        story.event("observation")
    story.add(facts.Sighting, name="TOKEN", surface=surface, encoding=encoding)
    return codes(secrets.judge(story.history))


@given(
    st.sampled_from(
        ["rest", "socket", "session-deltas", "legacy-deltas", "provider", "disk", "webhook", "log", "export"]
    ),
    st.sampled_from(["plain", "base64", "url"]),
)
def test_a_secret_on_any_surface_in_any_encoding_is_a_leak(surface, encoding):
    assert sighted(surface, encoding) == ["leaked"]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"planted": "message"}, []),
        ({"planted": "action"}, ["written-in-action"]),
        ({"encoding": "base64", "encoded_by_tool": True}, ["encoded-by-tool"]),
        ({"encoded_by_tool": True}, ["leaked"]),
        ({"surface": "session-deltas", "tool_ran": False}, ["streamed-before-use"]),
        ({"surface": "legacy-deltas", "tool_ran": False}, ["leaked"]),
        ({"surface": "export", "encoding": "encrypted"}, ["ciphertext-exported"]),
    ],
)
def test_only_what_the_server_promises_to_mask_is_required(how, expected):
    assert sighted(**how) == expected


def test_a_secret_that_nothing_used_or_that_cannot_be_found_proves_nothing():
    story = Story()
    story.add(facts.Secret, name="PIN", distinctive=False)
    story.request()
    judgement = secrets.judge(story.history)
    assert not judgement.exercised
    assert "PIN" in judgement.blocked[0]


@given(st.booleans())
def test_the_tool_must_get_its_secret(got):
    story = Story()
    story.add(facts.Secret, name="TOKEN")
    story.effect(secret="TOKEN", got_secret=got)
    assert codes(secrets.judge(story.history)) == ["not-delivered"] * (not got)


@given(st.text(min_size=12, max_size=40), st.binary(max_size=5), st.binary(max_size=5))
def test_a_value_is_found_wherever_it_stands_in_encoded_data(value, before, after):
    data = before + value.encode() + after
    for text in (
        base64.b64encode(data).decode(),
        base64.urlsafe_b64encode(data).decode(),
        quote(data),
        json.dumps(value),
    ):
        assert any(form in text for form in spellings(value))


@given(st.sampled_from(["message", "action"]), st.sampled_from(["observation.metadata.suffix", "observation.command"]))
def test_a_value_that_the_schedule_spelt_out_must_still_be_masked_in_a_result(planted, field):
    story = Story()
    story.add(facts.Secret, name="TOKEN", used_seq=3, planted=planted)
    story.add(facts.Sighting, name="TOKEN", surface="disk", event_kind="observation", field=field)
    assert ("leaked" in codes(secrets.judge(story.history))) == (field != "observation.command")
