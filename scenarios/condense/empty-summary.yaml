format: 1
about: The model's summary is empty. The messages that it was to stand for must not be forgotten.
exercises: [CONDENSE-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, max_size: 10, keep_first: 2}}}
    replies:
      - {text: Noted., times: 4}
      - {for: summary, text: " "}
steps:
  - send: This is the release for Friday
  - settle
  - send: Never touch the billing service
  - settle
  - send: Keep the old API
  - settle
  - request: POST /api/conversations/${conversation}/condense
  - send: Go ahead
  - settle
