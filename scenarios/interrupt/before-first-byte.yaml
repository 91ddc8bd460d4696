format: 1
about: An interrupt closes a provider request that has not begun to answer, and the conversation can go on.
exercises: [INTERRUPT-STOP-001, MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - {calls: [{effect: deploy}], hold: thinking}
      - text: Stopped, as you asked.
steps:
  - send: Ship it
  - reach: thinking
  - interrupt
  - release: thinking
  - settle
  - expect: {status: paused}
  - send: Do not ship it
  - settle
  - expect: {effects: {deploy: 0}, status: finished}
