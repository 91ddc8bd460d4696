format: 1
about: A second message comes while a command runs.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - {send: And tag it, background: second}
  - elapse: 1s
  - release: deploying
  - join: second
  - settle
