format: 1
about: A post keeps to its limit of bytes unless it has only one event, and a queue that has that many bytes is posted at once.
exercises: [WEBHOOK-001, EXPECT-001]
servers:
  server:
    webhook: true
    env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 500, OH_WEBHOOKS_0_FLUSH_DELAY: 600, OH_WEBHOOKS_0_MAX_BATCH_BYTES: 6000}
conversations:
  main: {tools: []}
steps:
  - {queue: A note, size: 1000, times: 12}
  - expect: {sql: "SELECT 1 FROM posts JOIN events e ON e.id = event_id WHERE e.kind = 'user_message' HAVING count(*) BETWEEN 8 AND 12", rows: 1}
    eventually: true
  - stop
  - expect: {sql: "SELECT seq FROM posts WHERE size_bytes > 6000 GROUP BY seq HAVING count(*) > 1", rows: 0}
  - expect: {sql: "SELECT DISTINCT 1 FROM posts GROUP BY seq HAVING count(*) > 2", rows: 1}
