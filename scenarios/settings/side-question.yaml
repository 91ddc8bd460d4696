format: 1
about: After a switch of model, a side question goes to the new one.
exercises: [CONFIG-DURABLE-001]
conversations:
  main:
    tools: []
    llm: {stream: false}
    replies: [{text: Hello.}, {for: question, text: Nearly there., times: 2}]
steps:
  - send: Hello
  - settle
  - &ask {request: "POST /api/conversations/${conversation}/ask_agent", body: {question: "How far along?"}}
  - request: POST /api/conversations/${conversation}/switch_llm
    body: {llm: {model: openai/second, usage_id: second, base_url: "${provider}", api_key: made-up, num_retries: 0}}
  - *ask
