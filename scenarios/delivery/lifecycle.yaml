format: 1
about: A conversation goes through every status, and each call gets the answer that its status calls for.
exercises: [MODEL-001]
conversations:
  main:
    confirm: always
    replies:
      - {calls: [{effect: deploy}], hold: thinking}
      - status: 500
      - text: Done.
steps:
  - send: Ship it
  - reach: thinking
  - run
  - release: thinking
  - settle
  - reject
  - settle
  - pause
  - settle
  - run
  - settle
  - run
  - settle
  - expect: {status: finished}
  - queue: For later
  - settle
  - delete
  - run
