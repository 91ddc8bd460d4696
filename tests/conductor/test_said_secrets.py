"""An answer that holds a secret may be masked in later prompts, however often the model says it."""

import pytest

SAID_TWICE = """
conversations:
  main:
    tools: []
    secrets: {TOKEN: made-up-5c1e9a7740b2}
    replies: [{text: "It is ${secret.TOKEN}"}, {text: "Again, ${secret.TOKEN}"}, {text: Plain.}, {text: Done.}]
steps: [{send: One}, settle, {send: Two}, settle, {send: Three}, settle, {send: Four}, settle]
"""


@pytest.mark.server
def test_only_the_answers_with_a_secret_are_excused(play):
    played = play(SAID_TWICE)
    assert [each.says_secret for each in played.history.requests] == [True, True, False, False]
    assert not [each for each in played.signatures if each.startswith("PROMPT-MEMORY-001")]
