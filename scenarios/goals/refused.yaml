format: 1
about: A goal is refused while another runs and once it is over. A failed run interrupts it.
exercises: [LOOP-END-001, EXPECT-001]
conversations:
  main:
    tools: []
    replies:
      - {status: 401, hold: thinking}
      - text: Found it.
      - {for: judge, text: '{"score": 1, "complete": true}'}
steps:
  - &nothing_to_resume {request: "POST /api/conversations/${conversation}/goal/resume", status: 400}
  - &start {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak}, status: 200}
  - reach: thinking
  - {<<: *start, status: 409}
  - {request: "POST /api/conversations/${conversation}/goal/resume", status: 409}
  - release: thinking
  - settle
  - expect: {sql: "FROM goals WHERE status = 'interrupted'", rows: 1}
  - {request: "POST /api/conversations/${conversation}/goal/resume", status: 200}
  - settle
  - expect: {sql: "FROM goals WHERE status = 'running'", rows: 2}
  - expect: {sql: "FROM events WHERE kind = 'user_message' AND text = 'Find the leak'", rows: 1}
  - *nothing_to_resume
