format: 1
about: After the server dies under an approved action, the history must say that the action was begun.
exercises: [EFFECT-ACCOUNTED-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying
  - kill
  - start
  - settle
