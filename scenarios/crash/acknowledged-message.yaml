format: 1
about: A message that was acknowledged just before a crash is still there, and reaches the model.
exercises: [LOG-DURABLE-001, MSG-DELIVERY-001]
steps:
  - send: Hello
  - settle
  - queue: Remember this
  - kill
  - start
  - run
  - settle
