format: 1
about: A full server answers every sender with 429. Each of those messages is saved, and readers see it at once.
exercises: [LOG-LINEAR-001, MSG-DELIVERY-001]
servers:
  server: {env: {OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  main: {}
  hog:
    replies:
      - {text: At last., hold: thinking}
steps:
  - {send: Think hard, conversation: hog}
  - reach: thinking
  - concurrently:
      one: [{send: From one, times: 5}, history]
      two: [{send: From two, times: 5}, history]
      reader: [{history: , page_size: 5, times: 5}]
  - expect: {sql: "FROM calls WHERE op = 'send' AND status = 429", rows: 10}
  - release: thinking
  - {settle: , conversation: hog}
  - run
  - settle
