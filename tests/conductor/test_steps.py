"""Each verb, on the real server."""

import pytest

KEY_UNKNOWN_TO_THE_LAB = """{OH_SESSION_API_KEYS: '["k"]'}"""


def kinds(history, conversation="main"):
    return [event.kind for event in history.log(conversation) if event.kind not in ("system", "state", "status")]


def test_interrupt_closes_a_held_provider_request(play):
    history = play("""
conversations: {main: {replies: [{text: [Hel, {hold: talking}, lo]}]}}
steps: [{connect: ui}, {send: hi}, {reach: talking}, interrupt, {wait: paused}, settle]
""").passed()
    assert history.requests[0].hung_up
    assert kinds(history) == ["user_message", "interrupt"]


def test_a_pause_during_the_model_call_is_waited_out_with_the_tool_that_follows(play):
    played = play("""
conversations: {main: {replies: [{hold: thinking, calls: [{effect: e}]}]}}
steps: [{send: hi}, {reach: thinking}, pause, {wait: paused}, {release: thinking}, settle,
        {expect: {effects: {e: 1}, status: paused}}]
""")
    assert (played.blocked, played.signatures) == ("", {"INTERRUPT-STOP-001/effect-after-pause/status=paused"})


def test_approvals_in_a_row_each_reach_their_own_action(play):
    history = play("""
conversations: {main: {confirm: always, llm: {stream: false}, replies: [{calls: [{effect: e}], times: 3}]}}
steps: [{send: hi}, {wait: waiting_for_confirmation}, approve, {wait: waiting_for_confirmation}, run,
        {wait: waiting_for_confirmation}, reject, {wait: idle}, {expect: {effects: {e: 2}}}]
""").passed()
    assert len({effect.token for effect in history.effects}) == 2
    assert kinds(history)[-1] == "rejection"
    assert not history.requests[0].streamed


def test_a_call_that_waits_for_a_parked_tool_can_run_in_the_background(play):
    history = play("""
conversations: {main: {replies: [{calls: [{effect: e, hold_before: about-to}]}]}}
steps: [{send: hi}, {reach: about-to}, {queue: more, background: later}, {expect: {pending: later, effects: {e: 0}}},
        {release: about-to}, {join: later}, settle, {expect: {effects: {e: 1}}}]
""").passed()
    assert not history.requests[-1].scripted


def test_when_runs_its_steps_at_the_point_and_joins_those_that_wait_for_it(play):
    history = play("""
conversations: {main: {replies: [{calls: [{effect: e}]}, {text: [a, b]}]}}
when:
  - {at: effect/e/after, do: [{queue: more}]}
  - {at: provider/main/2/chunk/1, do: [kill, start]}
steps: [{send: hi}, settle, {expect: {status: error}}]
""").passed()
    parked = next(point for point in history.points if point.name == "effect/e/after")
    [queued] = history.calls_of("main", "queue")
    assert parked.seq < queued.seq < parked.end_seq < queued.end_seq
    assert (history.requests[1].text, len(history.servers)) == ("a", 2)


def test_forks_later_conversations_raw_requests_and_deletes(play):
    played = play("""
conversations:
  main: {confirm: always, files: {docs/é.txt: "of ${conversation}"}, replies: [{calls: [{effect: e}]}]}
  twin: {create: later, replies: [{text: From the twin}]}
  late: {create: later}
servers: {s: {env: {OPENAI_API_KEY: fallback}}}
steps:
  - {send: hi, size: 5kB}
  - wait: waiting_for_confirmation
  - fork: twin
  - {request: "POST /api/conversations/${conversation}/run", conversation: twin}
  - {settle: , conversation: twin}
  - approve
  - settle
  - create: late
  - {delete: , conversation: late}
  - {history: , page_size: 2}
""")
    history = played.history
    assert [effect.conversation for effect in history.effects] == ["twin", "main"]
    assert "repeated-in-fork" in [each.code for each in played.violations]
    assert (played.verdicts["EFFECT-ONCE-001"], played.blocked) == ("pass", "")
    assert "From the twin" in [e.text for e in history.log("twin")]
    assert "[5000 characters" in history.calls_of("main", "send")[0].text
    assert len(history.calls_of("main", "history")) > 4
    assert history.reads_of("main", "rest")[0].ids == history.reads_of("main", "disk")[-1].ids


def test_calls_are_ok_fail_or_unknown(play):
    history = play("""
steps: [{queue: a}, {cut: api}, {queue: b}, {heal: api}, stop, {queue: c}, start, {queue: d}]
""").passed()
    assert [call.outcome for call in history.calls_of("main", "queue")] == ["ok", "unknown", "unknown", "ok"]
    history = play("steps: [{queue: a}, kill, {queue: b}]").passed()
    assert [call.outcome for call in history.calls_of("main", "queue")] == ["ok", "fail"]


def test_every_failing_answer_is_retried_and_none_reaches_the_history(play):
    history = play("""
conversations:
  main:
    llm: {num_retries: 7, timeout: 3, stream_idle_timeout: 1}
    replies: [{status: 503}, {text: [x1, {fault: garbage}]}, {text: [x2, {fault: error}]}, {text: [x3, {fault: stall}]},
              {text: [x4, {fault: keepalive}]}, {text: right}]
steps: [{connect: ui}, {send: hi}, settle]
""").passed()
    assert [event.text for event in history.log("main") if event.kind == "agent_message"][-1] == "right"


def test_a_host_that_the_server_asks_for_is_refused_by_name(play):
    played = play("""
conversations: {main: {replies: [{calls: [{shell: "curl -sS http://faultlab.invalid/; env | grep -c PYTEST"}]}]}}
steps: [{send: hi}, settle]
""")
    [output] = [event.text for event in played.passed().log("main") if event.kind == "observation"]
    assert "faultlab.invalid:80" in (played.folder.path / "refused.jsonl").read_text()
    assert output.endswith("\n0")


def test_an_unmet_expectation_fails_and_keeps_the_servers_storage(play):
    played = play("steps: [{send: hi}, settle, {expect: {status: paused}}]")
    assert played.signatures == {"EXPECT-001/unmet/claim=status,seen=finished,wanted=paused"}
    assert list(played.folder.storage.glob("*/events/event-*"))


@pytest.mark.parametrize(
    ("schedule", "reason"),
    [
        (f"servers: {{s: {{env: {KEY_UNKNOWN_TO_THE_LAB}}}}}\nsteps: [{{send: hi}}]", "created no conversation"),
        ("steps: [{send: hi}, {wait: paused, within: 2s}, {send: never}]", "was not paused in 2 s; the status is"),
        ("conversations: {c: {replies: [{hold: h}]}}\nsteps: [{reach: h, within: 1s}]", "nothing reached 'h' in 1 s"),
        ("conversations: {c: {replies: [{hold: h}]}}\nsteps: [{queue: hi}]", "nothing reached the barrier 'h'"),
        ("steps: [{send: hi}]\nwhen: [{at: provider/main/9, do: [kill]}]", "nothing reached the point provider/main/9"),
        ("steps: [{send: hi}, settle, {cut: api}, {heal: api}]", "the cut of 'api' did not land"),
        ("steps: [{queue: hi}, kill, kill]", "is not running"),
        ("exercises: [EFFECT-ONCE-001]\nsteps: [{send: hi}]", "the run did not"),
        ("conversations: {c: {create: later}}\nsteps: [settle]", "no contract was exercised"),
        ("steps: [{queue: hi}, {request: GET /no/such/route}]", "has no route"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_run_that_proves_nothing_is_blocked(play, schedule, reason):
    played = play(schedule)
    assert played.result.verdict == "blocked"
    assert reason in played.blocked


@pytest.mark.slow
def test_a_server_that_never_starts_is_blocked_with_its_last_words(play):
    played = play("servers: {s: {env: {OH_MAX_CONCURRENT_RUNS: banana}}}\nsteps: [{send: hi}]")
    assert played.result.verdict == "blocked"
    assert "exited while starting" in played.blocked
    assert "banana" in played.blocked
