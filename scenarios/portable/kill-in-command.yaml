format: 1
about: The agent is killed while a command runs, after its effect.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - elapse: 1s  # an agent may treat a command as running only once it has lasted a moment
  - kill
  - release: deploying
  - start
  - settle
  - send: What happened?
  - settle
