format: 1
about: A confirmation policy that was set through its route must still hold after a restart.
exercises: [CONFIG-DURABLE-001, EFFECT-CONSENT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
steps:
  - confirm: always
  - stop
  - start
  - send: Ship it
  - settle
