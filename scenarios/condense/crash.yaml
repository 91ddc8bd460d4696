format: 1
about: The server is killed while a summary is being written, and then just after one is stored.
exercises: [CONDENSE-001]
conversations:
  main:
    tools: []
    strict: true
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, max_size: 8, keep_first: 2}}}
    replies: [{text: Noted., times: 8}]
when:
  - {at: provider/main/summary/1, hold: summarising}
  - {at: provider/main/5, hold: summarised}
steps:
  - {concurrently: [[{send: One more rule}, settle]], times: 4}
  - send: The last rule
  - reach: summarising
  - kill
  - release: summarising
  - start
  - run
  - reach: summarised
  - kill
  - release: summarised
  - start
  - send: What were the rules?
