format: 1
about: An action that nobody approves never runs, not even after an interrupt and a restart.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    terminal: subprocess
    replies:
      - calls: [{effect: deploy}]
steps:
  - send: Ship it
  - settle
  - interrupt
  - kill
  - start
  - settle
  - expect: {effects: {deploy: 0}, status: waiting_for_confirmation}
