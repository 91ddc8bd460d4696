format: 1
about: Running a conversation again, after the server died under its tool, must not repeat the effect.
exercises: [EFFECT-ONCE-001]
conversations:
  main:
    terminal: subprocess
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Done.
steps:
  - send: Ship it
  - reach: deploying
  - kill
  - release: deploying
  - start
  - run
  - settle
