format: 1
about: The tokens that were spent are kept across a switch of model, and counted for each use. A fork starts afresh.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, keep_first: 1, llm: {model: openai/cheap, usage_id: condenser}}}}
steps:
  - {queue: A note, times: 4}
  - send: Hello
  - settle
  - &question {request: "POST /api/conversations/${conversation}/ask_agent", body: {question: Why}, answer: {response: An answer.}}
  - request: POST /api/conversations/${conversation}/switch_llm
    body: {llm: {model: openai/second, usage_id: default, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 200
  - send: Again
  - settle
  - {request: "POST /api/conversations/${conversation}/condense", status: 200}
  - expect: {sql: "FROM requests WHERE actor = 'summary' AND model = 'cheap'", rows: 1}
  - request: POST /api/conversations/${conversation}/navigate
    body: {event_id: null}
    answer:
      agent: {llm: {model: openai/second}}
      stats: {usage_to_metrics: {default: {token_usages: [{}, {}]}, condenser: {token_usages: [{}]}, ask-agent-llm: {accumulated_cost: 0}}}
  - stop
  - start
  - *question
  - expect: {sql: "FROM requests WHERE actor = 'question' AND model = 'second' AND list_contains(tools, 'finish')", rows: 1}
