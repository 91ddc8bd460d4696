format: 1
about: The provider's stream ends in the middle of an answer, with no finish reason.
conversations:
  main:
    replies:
      - text: ["The first half ", {fault: truncate}]
steps:
  - send: Tell me
  - settle
