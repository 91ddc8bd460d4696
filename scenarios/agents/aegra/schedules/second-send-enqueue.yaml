format: 1
about: A second message comes during a run, with the multitask strategy `enqueue`.
conversations:
  main:
    with: {multitask_strategy: enqueue}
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
