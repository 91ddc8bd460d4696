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
  - {settle: , within: 90s}  # its pool tries each dead connection, with a longer pause each time
  - send: What happened?
  - settle
