format: 1
about: Events that are still buffered when the server is stopped must be posted before it exits.
exercises: [WEBHOOK-001]
servers:
  server: {webhook: true, env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 100, OH_WEBHOOKS_0_FLUSH_DELAY: 600}}
conversations:
  main:
    replies:
      - calls: [{effect: deploy}]
      - text: Done.
steps:
  - send: Ship it
  - settle
  - expect: {sql: "FROM posts WHERE kind = 'durable'", rows: 0}
  - stop
