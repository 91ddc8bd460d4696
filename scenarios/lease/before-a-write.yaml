format: 1
about: The owner freezes just after an effect, and is deposed before it can store the result.
exercises: [LEASE-FENCE-001, EFFECT-ONCE-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: I am the new owner.
steps:
  - send: Ship it
  - reach: deploying
  - freeze: a
  - release: deploying
  - start: b
  - {send: "What happened?", server: b}
  - {wait: finished, server: b}
  - thaw: a
  - {settle: , server: a}
  - expect: {effects: {deploy: 1}}
