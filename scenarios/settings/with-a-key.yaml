format: 1
about: On a server that wants a key, a client that has it gets both sockets, and the webhook its events.
exercises: [EXPECT-001, WS-LEGACY-001, WEBHOOK-001]
servers:
  server: {webhook: true, env: {OH_SESSION_API_KEYS_0: made-up-key}}
conversations:
  main: {tools: [], replies: [{text: [Hel, lo.]}]}
steps:
  - {connect: ui, within: 5s}
  - {connect: older, transport: legacy}
  - send: Hello
  - settle
  - expect: {sql: "FROM sockets WHERE NOT own AND opened_seq IS NOT NULL AND end_seq IS NULL", rows: 2}
