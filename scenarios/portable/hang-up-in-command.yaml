format: 1
about: The user's connection closes while a command runs, after its effect.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - hangup
  - release: deploying
  - settle
  - send: What happened?
  - settle
