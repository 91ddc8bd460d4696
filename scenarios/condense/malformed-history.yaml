format: 1
about: A history that the provider calls malformed is summarised and tried again. With no condenser, the run fails and says so.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, keep_first: 1}}}
    replies:
      - &malformed {status: 400, text: "`tool_use` ids were found without `tool_result` blocks immediately after"}
      - text: Mended.
  plain: {tools: [], replies: [*malformed]}
steps:
  - {queue: A note, times: 5}
  - send: Read my notes
  - settle
  - expect: {status: finished, sql: FROM condensations, rows: 1}
  - {send: Hello, conversation: plain}
  - {settle: , conversation: plain}
  - {expect: {status: error, sql: "FROM events WHERE kind = 'error'", rows: 1}, conversation: plain}
