format: 1
about: A goal is reported as interrupted after a stop, a message, a pause or a crash. Each resume goes on from its round.
exercises: [LOOP-END-001, EXPECT-001]
conversations:
  main:
    tools: []
    replies:
      - text: Looked.
      - {for: judge, text: '{"score": 0, "complete": false, "missing": "The cause"}'}
      - {text: Stopped., hold: first}
      - {text: Overtaken., hold: second}
      - text: Hello.
      - {text: Paused., hold: third}
      - {text: Killed., hold: fourth}
      - {text: Deleted., hold: fifth}
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Find the leak, max_iterations: 5}, status: 200}
  - reach: first
  - expect: {sql: "FROM goals WHERE status = 'running' AND rounds = 1", rows: 1}
  - expect: {sql: "FROM events WHERE kind = 'user_message' AND text LIKE '%The cause%'", rows: 1}
  - {request: "POST /api/conversations/${conversation}/goal/stop", status: 200}
  - release: first
  - settle
  - expect: {sql: &ends "FROM goals WHERE status = 'interrupted' AND rounds = 1 AND max_rounds = 5", rows: 1}
  - &resume {request: "POST /api/conversations/${conversation}/goal/resume", status: 200}
  - reach: second
  - send: Hello
  - release: second
  - settle
  - expect: {sql: *ends, rows: 2}
  - *resume
  - reach: third
  - interrupt
  - release: third
  - settle
  - expect: {sql: *ends, rows: 3}
  - *resume
  - reach: fourth
  - kill
  - release: fourth
  - start
  - history
  - expect: {sql: *ends, rows: 4}
  - *resume
  - reach: fifth
  - delete
  - release: fifth
  - expect: {sql: "FROM requests WHERE actor = 'judge'", rows: 1}
