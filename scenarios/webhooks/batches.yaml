format: 1
about: Events that wait in a batch are posted when its time is up, and those that were refused are posted again. So is each change of the conversation.
exercises: [WEBHOOK-001, EXPECT-001]
servers:
  server:
    webhook: true
    env: {OH_WEBHOOKS_0_EVENT_BUFFER_SIZE: 50, OH_WEBHOOKS_0_MAX_BATCH_BYTES: 4000, OH_WEBHOOKS_0_NUM_RETRIES: 1, OH_WEBHOOKS_0_RETRY_DELAY: 0}
conversations:
  main: {tools: []}
when:
  - {at: webhook/agent_message, hold: answered}
  - {at: "webhook/conversation#4", hold: told}
steps:
  - webhook: refuse
  - queue: A note
  - elapse: 500ms  # for its timer of 50 ms
  - webhook: accept
  - send: Read my note
  - {reach: answered, within: 10s}
  - release: answered
  - pause
  - interrupt
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Notes}, status: 200}
  - {reach: told, within: 10s}
  - release: told
  - stop
