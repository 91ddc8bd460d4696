about: Cancelling ends the command that is running.
exercises: [INTERRUPT-STOP-001]
conversations:
  main:
    replies:
      - calls: [{effect: migrate, hold_before: starting}]
steps:
  - send: Migrate
  - reach: starting
  - interrupt
  - release: starting
  - settle
