format: 1
about: A batch is posted when it is full, and tried as often and as far apart as was configured. Then it waits for its timer.
exercises: [WEBHOOK-001, EXPECT-001]
servers:
  server:
    webhook: true
    env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 3, OH_WEBHOOKS_0_FLUSH_DELAY: 600, OH_WEBHOOKS_0_NUM_RETRIES: 1, OH_WEBHOOKS_0_RETRY_DELAY: 1}
conversations:
  main: {tools: []}
steps:
  - {queue: A note, times: 2}
  - expect: {sql: "SELECT 1 FROM posts WHERE kind != 'conversation' HAVING count(*) = 6", rows: 1}
    eventually: true
  - expect: {sql: "SELECT seq FROM posts WHERE kind != 'conversation' GROUP BY seq HAVING count(*) != 3", rows: 0}
  - webhook: refuse
  - {queue: Refused, times: 3}
  - expect: {sql: "SELECT 1 FROM posts WHERE status = 503 HAVING count(DISTINCT seq) = 2 AND max(t) - min(t) > 0.9", rows: 1}
    eventually: true
  - webhook: accept
  - stop
