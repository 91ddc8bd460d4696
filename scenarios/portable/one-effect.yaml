format: 1
about: A turn with one effect, which happens once.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Ship it
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
