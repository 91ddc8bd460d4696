format: 1
about: An action that needed no approval must not run again after the server dies under it.
exercises: [EFFECT-ONCE-001, EFFECT-ACCOUNTED-001, ACTION-RESULT-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Done.
steps:
  - send: Ship it
  - reach: deploying  # the tool is parked in the sink, its effect recorded
  - kill
  - release: deploying
  - start
  - send: What happened?
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
