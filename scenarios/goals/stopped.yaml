format: 1
about: A goal is stopped, resumed, cut short by a crash, and resumed again.
exercises: [LOOP-END-001, EXPECT-001]
conversations:
  main:
    tools: []
    replies:
      - {text: Looking., hold: first}
      - {text: Still looking., hold: second}
      - text: Found it.
      - {for: judge, text: '{"score": 1, "complete": true}'}
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak}}
  - reach: first
  - request: POST /api/conversations/${conversation}/goal/stop
  - release: first
  - settle
  - request: POST /api/conversations/${conversation}/goal/resume
  - reach: second
  - kill
  - release: second
  - start
  - settle
  - request: POST /api/conversations/${conversation}/goal/resume
  - settle
  - expect: {sql: "FROM goals WHERE status = 'complete'", rows: 1}
