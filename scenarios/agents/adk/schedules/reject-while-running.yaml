format: 1
about: A rejection comes while the approved command runs, so that two runs write to one session.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - reject
  - release: deploying
  - settle
