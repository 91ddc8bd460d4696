format: 1
about: A message that arrives while the model is writing its final answer must still reach the model.
exercises: [MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - {text: Here is the summary., hold: thinking}
      - text: Here it is in French.
steps:
  - send: Summarise this
  - reach: thinking
  - {send: Make it French, background: correction}  # some releases answer only once the model has
  - release: thinking
  - join: correction
  - settle
