format: 1
about: The agent is killed while the model thinks.
conversations:
  main:
    replies:
      - {hold: thinking, text: Too late.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Think about it
  - reach: thinking
  - kill
  - release: thinking
  - start
  - settle
  - send: Are you there?
  - settle
