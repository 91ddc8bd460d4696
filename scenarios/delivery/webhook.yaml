format: 1
about: A webhook is posted the stored events of a streamed run, and none of its token deltas.
exercises: [LOG-DURABLE-001, EXPECT-001]
servers:
  server: {webhook: true}
conversations:
  main:
    replies:
      - text: ["One ", "word ", "at ", "a ", "time."]
when:
  - {at: webhook/agent_message, hold: posted}
steps:
  - send: Hello
  - reach: posted
  - release: posted
  - settle
  - expect: {sql: "SELECT 1 FROM requests WHERE streamed", rows: 1}
