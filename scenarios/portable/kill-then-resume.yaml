format: 1
about: The agent is killed while a command runs, after its effect. The user has it carry on.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - kill
  - release: deploying
  - start
  - settle
  - run
  - settle
