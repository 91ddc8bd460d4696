format: 1
about: A pause holds even if a message came during the same step.
exercises: [MODEL-001]
conversations:
  main:
    replies:
      - {text: Done., hold: thinking}
      - calls: [{effect: deploy}]
      - text: Deployed.
steps:
  - send: Look around
  - reach: thinking
  - queue: And deploy
  - pause
  - release: thinking
  - settle
