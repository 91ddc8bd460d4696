format: 1
about: A client that repeats its create gets the same conversation, with its history, before and after a restart.
exercises: [EXPECT-001, LOG-DURABLE-001]
conversations:
  main: {tools: [], replies: [{text: One.}, {text: Two.}]}
steps:
  - send: First
  - settle
  - create: main
  - stop
  - start
  - create: main
  - send: Second
  - settle
  - expect: {sql: "FROM calls WHERE op = 'create' AND outcome = 'ok'", rows: 3}
  - {request: GET /api/conversations/count, answer: 1}
