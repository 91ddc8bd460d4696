format: 1
about: A conversation that is created under a deleted one's id starts empty, and works.
exercises: [RESOURCE-CLEANUP-001, MODEL-001]
conversations:
  main:
    replies:
      - text: Hello.
      - calls: [{effect: deploy}]
steps:
  - connect: ui
  - send: Hello
  - settle
  - delete
  - create: main
  - connect: ui
  - send: Ship it
  - settle
  - expect: {sql: "FROM events WHERE kind = 'user_message' AND conversation = 'main'", rows: 1}
