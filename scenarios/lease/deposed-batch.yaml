format: 1
about: An owner that is deposed during the first of two calls must not start the second.
exercises: [LEASE-FENCE-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main:
    replies:
      - calls: [{effect: build, hold: building}, {effect: deploy}]
steps:
  - send: Build it and ship it
  - reach: building
  - freeze: a
  - start: b
  - thaw: a
  - release: building
  - settle
