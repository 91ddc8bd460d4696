about: A message that was accepted survives a crash.
exercises: [MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - {text: Never sent., hold: thinking}
steps:
  - send: Remember this
  - reach: thinking
  - kill
  - release: thinking
  - start
  - send: What did I say?
  - settle
