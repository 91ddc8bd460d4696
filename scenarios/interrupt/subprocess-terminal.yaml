format: 1
about: An interrupt must end the running command with the subprocess terminal too.
exercises: [INTERRUPT-STOP-001]
conversations:
  main:
    terminal: subprocess
    replies:
      - calls: [{effect: deploy, hold_before: about-to-deploy}]
steps:
  - send: Ship it
  - reach: about-to-deploy
  - interrupt
  - release: about-to-deploy
  - settle
