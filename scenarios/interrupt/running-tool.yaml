format: 1
about: An interrupt ends the command that is running in tmux before its effect, and spares a bystander's.
exercises: [INTERRUPT-STOP-001, ACTION-RESULT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold_before: about-to-deploy}]
      - text: Stopped, as you asked.
  bystander:
    replies:
      - calls: [{effect: backup, hold_before: about-to-back-up}]
      - text: Backed up.
steps:
  - {send: Back it up, conversation: bystander}
  - reach: about-to-back-up
  - send: Ship it
  - reach: about-to-deploy
  - interrupt
  - release: about-to-deploy
  - release: about-to-back-up
  - settle
  - send: What happened?
  - settle
  - {settle: , conversation: bystander}
  - expect: {effects: {deploy: 0, backup: 1}}
