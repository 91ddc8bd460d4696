format: 1
about: The server dies after the effect, just before its result is stored. The effect is accounted for, and not repeated.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, ACTION-RESULT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
when:
  - {at: store/main/observation, hold: storing}
steps:
  - send: Ship it
  - reach: storing
  - kill
  - start
  - send: What happened?
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
