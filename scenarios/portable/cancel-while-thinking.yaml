format: 1
about: A cancel comes before the model's first byte.
conversations:
  main:
    replies:
      - {hold: thinking, text: Too late.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Think about it
  - reach: thinking
  - interrupt
  - release: thinking
  - settle
  - send: Never mind
  - settle
