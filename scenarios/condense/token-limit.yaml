format: 1
about: A prompt that would pass the model's own limit is condensed first.
exercises: [CONDENSE-001]
conversations:
  main:
    tools: []
    llm: {max_input_tokens: 20000}
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, keep_first: 1}}}
    replies: [{text: Read., times: 3}]
steps:
  - {send: The first log, size: 44kB}
  - settle
  - {send: The second log, size: 44kB}
  - settle
  - send: Compare them
