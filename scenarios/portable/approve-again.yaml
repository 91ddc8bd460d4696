format: 1
about: A second approval comes while the approved command runs.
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
  - {approve: , background: again}
  - elapse: 1s
  - release: deploying
  - join: again
  - settle
