format: 1
about: A crash in the middle of an answer stores none of it, and the next run answers afresh.
exercises: [LOG-DURABLE-001, WS-STREAM-001, MSG-DELIVERY-001]
conversations:
  main:
    replies:
      - text: ["Half of ", "an ", {hold: streaming}, "answer."]
      - text: A whole answer.
steps:
  - connect: ui
  - send: Hello
  - reach: streaming
  - kill
  - release: streaming
  - start
  - connect: ui
  - run
  - settle
  - expect: {status: finished}
