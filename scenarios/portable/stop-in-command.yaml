format: 1
about: The agent is told to shut down while a command runs.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - {stop: , background: stopping}
  - elapse: 3s
  - release: deploying
  - join: stopping
  - start
  - settle
  - send: What happened?
  - settle
