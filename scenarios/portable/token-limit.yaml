format: 1
about: The answer is cut off at the limit on tokens.
conversations:
  main:
    replies:
      - {text: The whole story is a long one., quirk: finish-length}
      - {text: Here is how it went., times: 3}
steps:
  - send: Tell me all
  - settle
