format: 1
about: While a message is being stored, no other call changes the conversation's log or state, asks its model, or copies its state.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, keep_first: 1}}}
    replies: [{for: judge, text: '{"score": 1, "complete": true}'}]
when:
  - {at: "code/EventLog.append(MessageEvent)/enter", from: round-1, hold: first}
  - {at: "code/EventLog.append(MessageEvent)/enter", from: round-2, hold: second}
  - {at: "code/EventLog.append(MessageEvent)/enter", from: round-3, hold: third}
steps:
  - {queue: A note, times: 5}
  - release: round-1
  - {queue: One, background: calls}
  - reach: first
  - &before
    request: POST /api/bash/execute_bash_command
    body: &sum {command: "cat run/storage/*/base_state.json run/storage/*/events/event-* | cksum"}
    keep: {sum: stdout}
  - {pause: , background: calls}
  - {request: "PATCH /api/conversations/${conversation}", body: {tags: {team: red}}, background: calls}
  - {queue: Two, background: calls}
  - {socket: "/sockets/events/${conversation}", hear: [{key: full_state}], background: snapshot}
  - expect: {pending: snapshot}
  - &unchanged {request: POST /api/bash/execute_bash_command, body: *sum, answer: {stdout: "${kept.sum}"}}
  - release: first
  - join: calls
  - release: round-2
  - {queue: Three, background: calls}
  - reach: second
  - {request: "POST /api/conversations/${conversation}/condense", status: 200, background: condense}
  - expect: {pending: condense, sql: FROM requests, rows: 0}
  - {request: "POST /api/conversations/${conversation}/goal/resume", status: 400, background: last_goal_loop_status}
  - expect: {pending: last_goal_loop_status}
  - release: second
  - join: condense
  - release: round-3
  - {queue: Four, background: calls}
  - reach: third
  - request: POST /api/conversations/${conversation}/switch_llm
    body: {llm: {model: openai/second, usage_id: second, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    background: switch_llm
  - expect: {pending: switch_llm}
  - release: third
  - settle
