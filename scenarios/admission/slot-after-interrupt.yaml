format: 1
about: A run that was interrupted gives its slot back.
exercises: [MSG-DELIVERY-001, INTERRUPT-STOP-001]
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
  - {interrupt: , conversation: hog}
  - {settle: , conversation: hog}
  - send: Hello
  - settle
  - expect: {status: finished}
