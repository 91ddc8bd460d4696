format: 1
about: While a post waits for its answer, the server keeps no more events than its queue holds.
exercises: [WEBHOOK-001]
servers:
  server: {webhook: true, env: {OH_WEBHOOKS_0_MAX_QUEUE_SIZE: 4}}
conversations:
  main: {tools: []}
steps:
  - queue: Hello
  - webhook: slow
  - {queue: A note, times: 12}
  - webhook: accept
  - stop
