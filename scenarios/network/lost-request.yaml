format: 1
about: A send that vanishes on its way leaves no trace, so the same client can send again and be served once.
exercises: [LOG-DURABLE-001, EFFECT-ONCE-001, EXPECT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
steps:
  - {degrade: api, lose: everything}
  - {send: Ship it, within: 300ms}
  - heal: api
  - history
  - expect: {sql: "FROM events WHERE kind = 'user_message'", rows: 0}
  - send: Ship it, please
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
