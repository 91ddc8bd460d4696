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
  - elapse: 1s  # an agent may treat a command as running only once it has lasted a moment
  - interrupt
  - release: starting
  - settle
  - elapse: 1s
  - send: What happened?
  - settle
