format: 1
about: The provider's connection is reset after a whole call, and before the finish reason.
conversations:
  main:
    replies:
      - calls: [{effect: deploy, again: true}]
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: called
  - elapse: 2s
  - cut: provider
  - heal: provider
  - release: called
  - settle
when:
  - {at: provider/main/1/chunk/1, hold: called}
