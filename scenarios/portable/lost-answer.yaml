format: 1
about: The service acts, and its answer is lost. The user asks what happened.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, answer: lost, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - settle
  - send: What happened?
  - settle
