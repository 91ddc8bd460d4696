format: 1
about: After the client has gone back to the start, the model is not shown what came before. The log keeps it.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: One.}, {text: Two.}]}
steps:
  - send: Forget this
  - settle
  - {request: "POST /api/conversations/${conversation}/navigate", body: {event_id: null}, status: 200, answer: {leaf_event_id: null}}
  - send: Start again
  - settle
  - expect: {sql: "FROM prompt_messages WHERE text = 'Forget this'", rows: 1}
