format: 1
about: The link to PostgreSQL is cut and healed while a command runs.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - cut: database
  - heal: database
  - release: deploying
  - settle
  - send: What happened?
  - settle
