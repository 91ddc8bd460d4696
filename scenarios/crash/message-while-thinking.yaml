format: 1
about: A message that is acknowledged while the model is thinking must reach the model, even after a crash.
exercises: [MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - {text: Here is the summary., hold: thinking}
steps:
  - send: Summarise this
  - reach: thinking
  - send: Make it French
  - kill
  - start
  - run
