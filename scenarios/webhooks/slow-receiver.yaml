format: 1
about: A receiver that does not answer must not be sent post upon post, nor keep anyone from reading. Later it gets all.
exercises: [WEBHOOK-001, ISOLATION-001]
servers:
  server: {webhook: true}
conversations:
  main:
    replies:
      - {calls: [{effect: build}], hold: thinking}
      - text: Done.
  bystander: {}
steps:
  - send: Build it
  - reach: thinking
  - webhook: slow
  - release: thinking
  - settle
  - history
  - {history: , conversation: bystander}
  - webhook: accept
  - settle
  - stop
