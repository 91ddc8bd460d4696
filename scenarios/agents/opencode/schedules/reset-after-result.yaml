format: 1
about: A call runs before its answer is finished. The provider's connection is reset once the call is complete.
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - {text: Here is how it went., times: 3}
when:
  - {at: provider/main/1/chunk/1, hold: called}
  - {at: update/main/completed, hold: ran}
steps:
  - send: Ship it
  - reach: ran
  - cut: provider
  - heal: provider
  - release: called
  - settle
