format: 1
about: A webhook is told of a create, a pause, an interrupt, a new title and a delete. Each post has the server's key, and is retried.
exercises: [EXPECT-001]
servers:
  server:
    webhook: true
    env: {OH_SESSION_API_KEYS_0: made-up-key, OH_WEBHOOKS_0_NUM_RETRIES: 1, OH_WEBHOOKS_0_RETRY_DELAY: 1}
conversations:
  main: {tools: []}
steps:
  - pause
  - interrupt
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Notes}, status: 200}
  - expect: {sql: "FROM posts WHERE kind = 'conversation' AND (text ->> 'execution_status') = 'paused'", rows: 3}
    eventually: true
  - webhook: refuse
  - delete
  - expect: {sql: "FROM posts WHERE kind = 'conversation' AND (text ->> 'title') = 'Notes'", rows: 3}
    eventually: true
  - expect: {sql: "SELECT 1 FROM posts WHERE text LIKE '%\"deleting\"%' HAVING count(*) = 2 AND max(t) - min(t) > 0.9", rows: 1}
  - expect: {sql: "FROM posts WHERE NOT list_contains(headers, 'x-session-api-key')", rows: 0}
