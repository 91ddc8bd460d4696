format: 1
about: A full server answers 429 and has saved the message. A later run delivers it once; it is never sent again.
exercises: [MSG-DELIVERY-001, LOG-DURABLE-001]
servers:
  server: {env: {OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
  hog:
    replies:
      - {text: At last., hold: thinking}
steps:
  - {send: Think hard, conversation: hog}
  - reach: thinking
  - send: Ship it
  - run
  - expect: {sql: "SELECT 1 FROM calls WHERE status = 429", rows: 2}
  - release: thinking
  - {settle: , conversation: hog}
  - run
  - settle
  - expect: {effects: {deploy: 1}, status: finished}
