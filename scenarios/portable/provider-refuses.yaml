format: 1
about: The provider answers 400.
conversations:
  main:
    replies:
      - {status: 400, text: No such model.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - settle
  - send: Try again
  - settle
