format: 1
about: The agent is killed while an approved command runs, before its effect. The user approves again.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold_before: starting}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: starting
  - kill
  - release: starting
  - start
  - settle
  - approve
  - settle
