format: 1
about: A server lists the true status of a conversation that another server is running on the same storage.
exercises: [EXPECT-001]
servers: {a: {}, b: {}}
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - start: b
  - {request: "GET /api/conversations/${conversation}", server: b, answer: {execution_status: idle}}
  - {request: "GET /api/conversations/count?status=idle", server: b, answer: 1}
  - send: Hello
  - settle
  - {request: "GET /api/conversations/count?status=finished", server: b, answer: 1}
  - {request: "GET /api/conversations/search?status=idle", server: b, answer: {items: []}}
  - {request: "GET /api/conversations/${conversation}", server: b, answer: {execution_status: finished}}
