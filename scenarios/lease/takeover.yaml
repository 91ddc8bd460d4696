format: 1
about: A frozen owner loses its lease. Once thawed, it stores nothing and does not run the model's late tool call.
exercises: [LEASE-FENCE-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main:
    replies:
      - {calls: [{effect: deploy}], hold: thinking}
      - text: I am the new owner.
steps:
  - send: Ship it
  - reach: thinking
  - freeze: a
  - start: b
  - {send: "Who is there?", server: b}
  - {wait: finished, server: b}
  - thaw: a
  - release: thinking
  - {send: "Are you still there?", server: a}
  - {history: , server: a}
  - {settle: , server: a}
  - expect: {effects: {deploy: 0}}
