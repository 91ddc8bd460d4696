format: 1
about: A bad key and an overflow with no condenser each end the run with its reason. After a filtered prompt, the run goes on.
exercises: [LOOP-END-001, EXPECT-001]
conversations:
  main:
    tools: []
    replies:
      - {status: 401, text: Invalid API key.}
      - {status: 400, text: "Your request was rejected as a result of our safety system: content_policy_violation"}
      - text: Put another way.
      - quirk: context-overflow
steps:
  - send: First
  - settle
  - expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 1}
  - {request: "GET /api/conversations/${conversation}/events/search?kind=ConversationErrorEvent", answer: {items: [{code: LLMAuthenticationError}]}}
  - send: Second
  - settle
  - expect: {status: finished, sql: "FROM events WHERE text LIKE '%content filter%'", rows: 1}
  - send: Third
  - settle
  - expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 2}
