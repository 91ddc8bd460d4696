format: 1
about: A queue that is full drops its oldest events, and keeps exactly as many as it may. Nothing is posted before its time.
exercises: [EXPECT-001]
servers:
  server:
    webhook: true
    env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 500, OH_WEBHOOKS_0_FLUSH_DELAY: 600, OH_WEBHOOKS_0_MAX_QUEUE_SIZE: 6}
conversations:
  main: {tools: []}
steps:
  - {queue: A note, times: 8}
  - queue: The last
  - expect: {sql: &posted "FROM posts WHERE kind != 'conversation'", rows: 0}
  - stop
  - expect: {sql: *posted, rows: 6}
  - expect: {sql: "FROM posts JOIN events e ON e.id = event_id WHERE e.text = 'The last'", rows: 1}
