format: 1
about: A second run finishes while the first one's command runs. Then the server is killed.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - text: Tagged.
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - send: And tag it
  - elapse: 2s
  - kill
  - release: deploying
  - start
  - settle
