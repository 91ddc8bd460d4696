format: 1
about: The client of a run that is not streamed hangs up while the model thinks.
conversations:
  main:
    with: {streaming: false}
    replies:
      - {hold: thinking, text: Too late.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Think about it
  - reach: thinking
  - interrupt
  - release: thinking
  - settle
