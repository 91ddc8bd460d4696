format: 1
about: A batch that never fills is posted when its time is up, and again each time that it is refused.
exercises: [WEBHOOK-001]
servers:
  server: {webhook: true, env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 500}}
conversations:
  main: {tools: []}
steps:
  - webhook: refuse
  - queue: A note
  - elapse: 2s  # its timer is 50 ms
  - expect: {sql: "SELECT 1 FROM posts p JOIN events e ON e.id = p.event_id WHERE e.kind = 'user_message' HAVING count(*) > 2", rows: 1}
  - webhook: accept
  - stop
