format: 1
about: Of two calls, one fails while the other has yet to act.
exercises: [EFFECT-TURN-001]
conversations:
  main:
    replies:
      - calls: [{effect: deploy, hold_before: starting}, {effect: build, hold_before: building, answer: 500}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Build it and ship it
  - reach: starting
  - release: building
  - elapse: 1s
  - release: starting
  - settle
