format: 1
about: The provider sends a whole call, and then says that its answer has failed.
exercises: [EFFECT-TURN-001]
conversations:
  main:
    replies:
      - {calls: [{effect: deploy}], then: error}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: called
  - elapse: 2s
  - release: called
  - settle
when:
  - {at: provider/main/1/chunk/1, hold: called}
