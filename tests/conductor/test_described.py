"""A misspelt setting, on the real server."""

import pytest


@pytest.mark.parametrize(
    ("settings", "nearest"),
    [
        (
            "with: {confirmation_polcy: {kind: AlwaysConfirm}, max_iteratons: 1}",
            ["confirmation_policy", "max_iterations"],
        ),
        ("with: {agent: {condenser: {kind: LLMSummarizingCondenser, llm: {strem: true}}}}", ["stream"]),
        ("with: {hook_config: {hooks: {PreToolUse: [{matchr: terminal, hooks: []}]}}}", ["matcher"]),
        ("llm: {num_retrys: 2}", ["num_retries"]),
    ],
)
def test_it_blocks_the_run_before_anything_is_done(play, settings, nearest):
    played = play(
        f"conversations: {{main: {{{settings}, replies: [calls: [effect: wipe]]}}}}\nsteps: [send: Hi, settle]"
    )
    assert (played.result.verdict, played.history.effects) == ("blocked", [])
    assert [each for each in nearest if f"did you mean {each!r}" not in played.blocked] == []
