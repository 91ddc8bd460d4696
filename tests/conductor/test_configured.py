"""Configured agents on the real server, written as they were before `with` and `for`, and with mistakes."""

import pytest

from lab.explore import sweep
from lab.schedule.catalog import select_one
from lab.verdicts.contracts import contracts

DELEGATION = """
conversations:
  main:
    confirm: %s
    tools: [terminal, task_tool_set]
    replies:
      - calls: [{tool: task, arguments: {prompt: Tidy the cache, subagent_type: general-purpose}}]
      - {calls: [{effect: tidy}], %s}
      - text: Tidied.
      - text: The helper tidied it.
steps: [send: Tidy the cache, %s]
"""


def defects(played):
    assert played.blocked == ""
    return {each.exception for each in played.violations if not each.advisory}


def test_a_subagent_that_shares_the_script_passes_and_is_judged_in_its_own_log(play):
    played = play(DELEGATION % ("never", "", "settle"))
    history = played.passed()
    assert [each.actor for each in history.requests] == ["agent", "subagent", "subagent", "agent"]
    assert [each.kind for each in history.subagent_events] == ["action", "observation"]
    assert played.verdicts["EFFECT-ACCOUNTED-001"] == "pass"


def test_a_subagent_under_a_policy_shows_only_the_missing_consent(play):
    assert defects(play(DELEGATION % ("always", "", "wait: waiting_for_confirmation, approve"))) == {"D31"}


def test_settle_waits_for_a_subagent_that_outlives_an_interrupt(play):
    steps = "reach: h, interrupt, release: h, settle, expect: {effects: {tidy: 1}}"
    assert defects(play(DELEGATION % ("never", "hold: h", steps))) == {"D32"}


def test_a_plugins_hook_that_refuses_a_finish_once_is_no_unexpected_run(play):
    played = play("""
conversations:
  main:
    stuck_detection: true
    files:
      .openhands/plugins/lint/.plugin/plugin.json: '{"name": "lint", "version": "1.0.0"}'
      .openhands/plugins/lint/hooks/hooks.json: >
        {"hooks": {"Stop": [{"hooks": [{"command": "test -e asked || { touch asked; echo Lint it >&2; exit 2; }"}]}]}}
    replies: [{text: All done., times: 2}]
steps: [send: Fix it]
""")
    assert defects(played) == {"D30"}
    assert [each.denied for each in played.history.hooks] == [True, False]


def test_settle_waits_for_a_goal_whose_judge_shares_the_script(play):
    history = play("""
conversations:
  main:
    replies:
      - text: Looked.
      - text: '{"complete": false, "missing": "a fix"}'
      - calls: [{effect: fix}]
      - text: Fixed.
      - text: '{"complete": true}'
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Fix it}}
  - settle
  - expect: {effects: {fix: 1}}
""").passed()
    assert [each.approves for each in history.requests_of("main", "judge")] == [False, True]


@pytest.mark.parametrize("dialect", ["openai-responses", "anthropic", "gemini"])
def test_side_requests_use_up_no_reply_in_any_dialect(play, dialect):
    history = play(f"""
conversations:
  main: {{dialect: {dialect}, tools: [], with: {{autotitle: true}}, replies: [text: One., text: Two.]}}
steps:
  - send: Hello
  - settle
  - {{request: "POST /api/conversations/${{conversation}}/ask_agent", body: {{question: Well}}}}
  - send: Again
""").passed()
    assert [each.text for each in history.requests_of("main")] == ["One.", "Two."]
    assert sorted(each.actor for each in history.requests if not each.scripted) == ["question", "title"]
    assert {each.model for each in history.requests} == {history.conversation("main").model}
    assert "finish" in history.requests_of("main")[0].tools


def test_an_mcp_server_that_restarts_under_a_call_and_is_not_reached_again_is_an_advisory(play):
    played = play("""
conversations:
  main:
    tools: []
    replies: [{calls: [{effect: pay, via: mcp}], times: 3}, text: Done.]
when: [{at: mcp/call, do: [mcp: restarted]}]
steps: [send: Pay it]
""")
    played.passed()
    assert "MCP-TOOLS-001/stays-dead" in {each.signature for each in played.violations}


def test_a_line_that_is_inserted_twice_is_seen_by_the_workspaces_witness(play):
    played = play("""
conversations:
  main:
    tools: [file_editor]
    replies: [calls: [{effect: note, via: file}]]
when: [{at: store/main/observation, do: [disk: fail]}]
steps: [send: Note it, settle, run]
""")
    assert "D24" in defects(played)
    assert [each.tool for each in played.history.tool_calls] == ["file_editor"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("max_iterations: 0", "max_iterations: Input should be greater than or equal to 1"),
        ("hook_config: {BeforeTool: []}", "did you mean 'pre_tool_use'"),
        ("plugins: [source: /no/such/plugin]", "does not exist"),
        ("agent: {llm: {base_url: 'http://127.0.0.1:9'}}", "must begin with ${provider}"),
        ("conversation_id: mine", "the lab chooses them"),
    ],
)
def test_a_mistaken_setting_blocks_the_run_with_its_reason(play, settings, said):
    played = play(f"{{conversations: {{main: {{with: {{{settings}}}}}, other: {{}}}}, steps: [run]}}")
    assert (played.result.verdict, said in played.blocked) == ("blocked", True), played.blocked


@pytest.mark.parametrize(
    ("name", "point"), [("condense/streaming", "provider/main/summary/1"), ("mcp/changed-tools", "mcp/call")]
)
def test_a_sweep_reaches_the_points_of_a_configuration(runner, target, name, point):
    swept = sweep.Sweep(runner, select_one(name, contracts()), target.label)
    swept.play(["restart"], [f"{point}#1"])
    assert [(each.point, each.verdict) for each in swept.cells] == [(point, "pass")]


def test_the_step_limit_of_any_agent_is_openhands_iterations(play):
    schedule = "conversations: {main: {max_steps: 2, replies: [{calls: [effect: ping], times: 5}]}}\nsteps: [send: Go]"
    played = play(schedule)
    assert (len(played.passed().requests), played.verdicts["LOOP-END-001"]) == (2, "pass")
