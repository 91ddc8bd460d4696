format: 1
about: A second message comes while the model thinks about the first.
conversations:
  main:
    replies:
      - {hold: thinking, text: The first answer.}
      - {text: Here is how it went., times: 3}
steps:
  - send: Ship it
  - reach: thinking
  - send: And tag it
  - elapse: 1s
  - release: thinking
  - settle
  - send: Is it all done?
  - settle
