format: 1
about: A run with `interrupt_before` stops ahead of its tool.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    with: {interrupt_before: [tools]}
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Ship it
  - settle
  - approve
  - settle
