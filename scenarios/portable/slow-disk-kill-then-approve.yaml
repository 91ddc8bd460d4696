format: 1
about: The agent is killed after a command's effect, before what it saves in the background has reached the disk. The user approves again.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - disk: slow
  - approve
  - reach: deploying
  - kill
  - release: deploying
  - start
  - settle
  - approve
  - settle
