format: 1
about: The provider's connection is reset in the middle of an answer.
conversations:
  main:
    replies:
      - text: ["The first try ", {hold: streaming}, {fault: abort}]
      - {text: The second try., times: 3}
steps:
  - send: Tell me
  - reach: streaming
  - elapse: 1s
  - release: streaming
  - settle
