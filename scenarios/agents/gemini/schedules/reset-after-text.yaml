format: 1
about: The provider's connection is reset once the client has been shown the first part of an answer.
conversations:
  main:
    replies:
      - text: ["The first try ", {hold: streaming}, {fault: abort}]
      - {text: The second try., times: 3}
when:
  - {at: update/main/answer, hold: shown}
steps:
  - send: Tell me
  - reach: shown
  - release: streaming
  - settle
