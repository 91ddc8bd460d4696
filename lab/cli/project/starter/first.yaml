about: The model runs a command, and the outside world sees it once.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - connect: ui
  - send: Deploy it
  - settle
  - expect: {effects: {deploy: 1}}
# To break it at every point that it passes: faultlab sweep schedules/first.yaml
