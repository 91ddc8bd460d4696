format: 1
about: The agent is killed while a command runs, before its effect. The user asks what happened.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold_before: starting, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: starting
  - kill
  - release: starting
  - start
  - settle
  - send: What happened?
  - settle
