format: 1
about: Several clients are the first to use a conversation after a restart. It is loaded once, and keeps all their messages.
exercises: [LOG-LINEAR-001]
conversations:
  main: {tools: []}
steps:
  - queue: Hello
  - stop
  - start
  - concurrently:
      - [{queue: One}, history]
      - [{queue: Two}, history]
      - [{request: "GET /api/conversations/${conversation}/events/count", status: 200}, {queue: Three}]
  - send: Read them
  - settle
