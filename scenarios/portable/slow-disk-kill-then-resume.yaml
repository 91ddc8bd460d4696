format: 1
about: The agent is killed after a command's effect, before what it saves in the background has reached the disk. The user has it carry on.
conversations:
  main:
    replies:
      - {hold: thinking, calls: [{effect: deploy, hold: deploying, again: true}]}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: thinking
  - disk: slow
  - release: thinking
  - reach: deploying
  - kill
  - release: deploying
  - start
  - settle
  - run
  - settle
