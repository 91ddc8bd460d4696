format: 1
about: Of two calls, one has finished and one still runs when the cancel comes.
conversations:
  main:
    replies:
      - calls: [{effect: build, hold: building}, {effect: deploy, hold: deploying}]
      - {text: Here is how it went., times: 3}
steps:
  - release: building
  - send: Build it and ship it
  - reach: building
  - reach: deploying
  - elapse: 1s
  - interrupt
  - release: deploying
  - settle
  - send: What happened?
  - settle
