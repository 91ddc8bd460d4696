format: 1
about: A second server on the same storage refuses a conversation that the first is running.
exercises: [LEASE-FENCE-001]
servers: {a: {}, b: {}}
conversations:
  main:
    replies:
      - {text: Done., hold: thinking}
steps:
  - send: Ship it
  - reach: thinking
  - start: b
  - {send: Ship it again, server: b}
  - release: thinking
  - settle
