format: 1
about: An approved action must not run again after the server dies under it.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Done.
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - approve
  - reach: deploying  # the tool is parked in the sink, its effect recorded
  - kill
  - release: deploying
  - start
  - send: What happened?
  - settle
