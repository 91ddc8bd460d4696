format: 1
about: A request to condense gets a summary, from the model that the conversation was last switched to. With no condenser it is refused.
exercises: [CONDENSE-001, EXPECT-001]
conversations:
  main:
    tools: []
    llm: {stream: false}
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, keep_first: 1}}}
  plain: {tools: []}
steps:
  - {queue: A note, times: 5}
  - send: Read my notes
  - settle
  - &switch
    request: POST /api/conversations/${conversation}/switch_llm
    body: {llm: &second {model: openai/second, usage_id: second, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 200
  - *switch
  - {<<: *switch, body: {llm: {<<: *second, model: openai/third}}}
  - {request: "POST /api/conversations/${conversation}/condense", status: 200}
  - expect: {sql: "FROM requests WHERE actor = 'summary'", rows: 1}
  - send: And now
  - settle
  - expect: {sql: FROM condensations, rows: 1}
  - expect: {sql: "FROM requests WHERE model = 'third'", rows: 2}
  - {request: "POST /api/conversations/${conversation}/condense", conversation: plain, status: 409}
