format: 1
about: A cancel comes in the middle of an answer.
conversations:
  main:
    replies:
      - text: ["I am half ", {hold: streaming}, "way there."]
      - {text: Here is how it went., times: 3}
steps:
  - send: Tell me
  - reach: streaming
  - interrupt
  - release: streaming
  - settle
  - send: Never mind
  - settle
