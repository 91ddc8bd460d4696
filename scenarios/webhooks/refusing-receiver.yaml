format: 1
about: For a receiver that refuses, the server keeps no more events than its queue holds, and its runs go on.
exercises: [WEBHOOK-001, ISOLATION-001]
servers:
  server: {webhook: true, env: {OH_WEBHOOKS_0_MAX_QUEUE_SIZE: 4}}
steps:
  - webhook: refuse
  - {queue: A note, times: 6}
  - send: Read my notes
  - settle
  - webhook: accept
  - stop
