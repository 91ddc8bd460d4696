format: 1
about: Before its sandbox is paused, the server lets go of every conversation. They go on afterwards.
exercises: [EXPECT-001, LOG-DURABLE-001]
conversations:
  main: {tools: [], replies: [{text: One.}, {text: Two.}]}
steps:
  - send: First
  - settle
  - elapse: 10ms  # the lab closes its own socket
  - {request: POST /api/conversations/prepare-for-sandbox-pause, status: 204}
  - send: Second
  - settle
  - expect: {status: finished}
