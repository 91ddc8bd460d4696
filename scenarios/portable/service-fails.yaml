format: 1
about: The service answers 500, and does nothing. The user asks again.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, answer: 500, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - settle
  - send: Try again
  - settle
