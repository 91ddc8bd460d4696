format: 1
about: A message that arrives while the model is writing its final answer must still reach the model.
exercises: [MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - text: Here is the summary.
      - text: Here it is in French.
when:
  - {at: provider/main/1, hold: thinking, do: [{send: Make it French}]}
steps:
  - send: Summarise this
  - reach: thinking
  - release: thinking
  - settle
