format: 1
about: Of two servers that claim a free lease at once, the second waits for the first and is then refused.
exercises: [EXPECT-001]
servers: {a: {}, b: {}}
conversations:
  main: {tools: []}
when:
  - {at: code/ConversationLease._write_payload/enter, from: free, hold: claiming}
steps:
  - stop: a
  - start: a
  - start: b
  - release: free
  - {request: "GET /api/conversations/${conversation}/events/count", server: a, status: 200, background: first}
  - reach: claiming
  - {request: "GET /api/conversations/${conversation}/events/count", server: b, status: 404, background: second}
  - expect: {pending: second}
  - release: claiming
  - join: first
  - join: second
