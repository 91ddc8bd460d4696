format: 1
about: The server is killed while a command runs, and the invocation is resumed.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: deploying
  - kill
  - release: deploying
  - start
  - run
  - settle
