format: 1
about: A run whose agent cannot be set up ends in an error that says why, and gives its slot back.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  main: {tools: []}
when:
  - {at: code/EventService._publish_error_event_sync/enter, hold: reporting}
steps:
  - request: POST /api/conversations
    body:
      workspace: {working_dir: "${workspace}"}
      plugins: [{source: "${workspace}/no-such-plugin"}]
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    keep: {id: id}
  - {request: "POST /api/conversations/${kept.id}/run", status: 200}
  - reach: reporting
  - {socket: "/sockets/events/${kept.id}?resend_mode=all", hear: [{key: execution_status, value: error}], background: failed}
  - expect: {pending: failed}  # a client that sees the status must find the reason
  - release: reporting
  - join: failed
  - socket: /sockets/events/${kept.id}?resend_mode=all
    hear: [{kind: ConversationErrorEvent, code: PluginFetchError}, {key: execution_status, value: error}]
    within: 15s
  - {request: "GET /api/conversations/${kept.id}/events/count?kind=ConversationErrorEvent", answer: 1}
  - {request: "DELETE /api/conversations/${kept.id}", status: 200}
  - send: Hello
  - settle
  - expect: {status: finished}
