about: An agent is made from settings whose condenser has no limit on tokens, and its prompt outgrows the model's.
conversations:
  main:
    with:
      agent: null
      agent_settings:
        agent_kind: openhands
        tools: []
        llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0, max_input_tokens: 20000}
        condenser: {enabled: true, keep_first: 1}
    replies: [{text: Read., times: 3}]
steps:
  - {send: The first log, size: 44kB}
  - settle
  - {send: The second log, size: 44kB}
  - settle
  - send: Compare them
  - settle
