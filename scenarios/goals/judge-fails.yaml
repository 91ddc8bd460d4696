format: 1
about: A goal whose judge fails is reported as interrupted. If that was in its last round, it gets that round again.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    replies:
      - &not_yet {for: judge, text: '{"score": 0, "complete": false}'}
      - *not_yet
      - {for: judge, status: 401}
      - *not_yet
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak, max_iterations: 3}, status: 200}
  - settle
  - expect: {sql: "FROM goals WHERE status = 'interrupted'", rows: 1}
  - {request: "POST /api/conversations/${conversation}/goal/resume", status: 200}
  - settle
  - expect: {sql: "FROM goals WHERE status = 'capped'", rows: 1}
  - expect: {sql: "FROM goals WHERE rounds > max_rounds", rows: 0}
