format: 1
about: A server that is stopped while the model is thinking leaves the conversation paused, and its goal can be resumed.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    replies: [{text: Too late., hold: thinking}, {text: Found it.}, {for: judge, text: '{"score": 1, "complete": true}'}]
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak}, status: 200}
  - reach: thinking
  - stop
  - release: thinking
  - start
  - {request: "GET /api/conversations/${conversation}", answer: {execution_status: paused}}
  - {request: "GET /api/conversations/${conversation}/events/count?kind=PauseEvent", answer: 1}
  - {request: "GET /api/conversations/${conversation}/events/count?kind=InterruptEvent", answer: 1}
  - {request: "POST /api/conversations/${conversation}/goal/resume", status: 200}
  - settle
  - expect: {sql: "FROM goals WHERE status = 'complete'", rows: 1}
