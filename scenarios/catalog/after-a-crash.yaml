format: 1
about: A conversation that was running when the server died is listed as failed, before anyone has opened it.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello., hold: thinking}]}
steps:
  - send: Hello
  - reach: thinking
  - {request: "GET /api/conversations/count?status=running", answer: 1}
  - kill
  - start
  - {request: "GET /api/conversations/count?status=running", answer: 0}
  - {request: "GET /api/conversations/search?status=error", answer: {items: [{execution_status: error}]}}
