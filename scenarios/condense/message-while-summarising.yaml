format: 1
about: A message must be accepted while the model writes a summary.
exercises: [API-ANSWERS-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, max_size: 8, keep_first: 1}}}
    replies:
      - {text: Noted., times: 8}
      - {for: summary, hold: summarising, text: The release is on Friday.}
steps:
  - send: This is the release for Friday
  - settle
  - send: Never touch the billing service
  - settle
  - send: Tag it as 2.0
  - settle
  - send: Tell the team
  - settle
  - send: Go ahead
  - reach: summarising
  - {queue: Keep the old API, within: 5s}
  - release: summarising
