format: 1
about: A deposed owner must not run an action that the new owner has rejected, nor delete the conversation.
exercises: [LEASE-FENCE-001, EFFECT-CONSENT-001]
servers:
  a: {env: {OH_LEASE_TTL_SECONDS: 2}}
  b: {}
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - freeze: a
  - start: b
  - {reject: , server: b}
  - thaw: a
  - {approve: , server: a}
  - {settle: , server: a}
  - {delete: , server: a}
