format: 1
about: A message that refuses a pending action must not be what approves it.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - text: Understood.
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - send: Do not run that
  - settle
