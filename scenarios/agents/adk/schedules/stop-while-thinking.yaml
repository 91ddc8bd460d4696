format: 1
about: The server is told to shut down while the model thinks, and the model takes its time.
conversations:
  main:
    replies: [{hold: thinking, text: Too late.}]
steps:
  - send: Think about it
  - reach: thinking
  - {stop: , within: 22s}
  - release: thinking
