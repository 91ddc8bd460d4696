format: 1
about: A message that comes during the last step that a run may take gets a run of its own. So does one after an error.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    with: {max_iterations: 1}
    replies: [{text: One., hold: thinking}, {text: Two.}, {status: 401}, {text: Three.}]
steps:
  - send: First
  - reach: thinking
  - send: Second
  - release: thinking
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 2}
  - send: Third
  - settle
  - expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 1}
  - send: Fourth
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 4}
