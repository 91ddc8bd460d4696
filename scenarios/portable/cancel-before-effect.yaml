format: 1
about: A cancel comes while a command runs, before its effect.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold_before: starting}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: starting
  - interrupt
  - release: starting
  - settle
  - elapse: 1s
  - send: What happened?
  - settle
