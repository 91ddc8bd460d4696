"""What a schedule expects of routes and sockets that have no verb, on the real server."""


def unmet(played):
    return [(each.what.split()[0], each.seen) for each in played.history.expectations if each.wanted != each.seen]


def test_a_socket_that_does_otherwise_fails_each_expectation(play):
    played = play("""
conversations: {main: {tools: []}}
steps:
  - {socket: "/sockets/session/${conversation}", hear: [{type: sync}, {type: never}], within: 2s}
  - {socket: "/sockets/session/${conversation}", closes: 4001, within: 2s}
  - {socket: /sockets/events/00000000-0000-4000-8000-000000000000, closes: 4001}
  - {socket: /no/such/socket, hear: [{}]}
  - {socket: "/sockets/events/${conversation}", hear: [], closes: 1000, within: 2s}
""")
    *plain, (_, frames), _ = unmet(played)
    assert plain == [("frames", '[{"type": "sync"}]'), ("end", "still open"), ("end", "4004"), ("frames", "[]")]
    assert "full_state" in frames
    assert played.result.verdict == "fail"


def test_a_kept_value_stays_text_and_a_missing_one_stops_the_steps(play):
    played = play(r"""
conversations: {main: {tools: []}}
steps:
  - request: POST /api/bash/execute_bash_command
    body: {command: 'printf \"%s{workspace} $'}
    keep: {printed: stdout}
  - {request: "PATCH /api/conversations/${conversation}", body: {title: "${kept.printed}"}}
  - {request: "GET /api/conversations/${conversation}", answer: {title: ""}, keep: {lost: no.such.field}}
  - request: GET /api/conversations/${kept.lost}
""")
    assert unmet(played) == [("content", r'{"title": "\"${workspace}"}'), ("field", "missing")]
    assert "needs ${kept.lost}" in played.blocked


def test_a_claim_is_waited_for_only_if_asked_and_only_so_long(play):
    played = play("""
conversations: {main: {replies: [{calls: [{effect: build}], hold: thinking}]}}
steps:
  - send: Build it
  - expect: {effects: {build: 1}}
  - {expect: {effects: {build: 1}}, eventually: true, within: 200ms}
  - release: thinking
  - {expect: {effects: {build: 1}, sql: "FROM events WHERE kind = 'observation'", rows: 1}, eventually: true}
""")
    assert [each.seen for each in played.history.expectations] == ["0", "0", "1", "1"]
