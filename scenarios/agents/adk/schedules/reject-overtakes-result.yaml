format: 1
about: A rejection comes while the approved command runs, and is stored before the command's result.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: I did not deploy., hold: told}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - reject
  - reach: told
  - release: deploying
  - release: told
  - settle
