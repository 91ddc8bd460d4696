format: 1
about: A server that is stopped gives up its lease, so that one which cannot see its process need not wait for it.
exercises: [EXPECT-001]
servers:
  old: {pid1: true}
  new: {}
conversations:
  main: {tools: []}
steps:
  - send: Hello
  - settle
  - stop: old
  - start: new
  - {request: "GET /api/conversations/${conversation}/events/count?kind=MessageEvent", server: new, answer: 2}
